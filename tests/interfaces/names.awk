# Lists what the public headers declare, relying on their being formatted:
# "function NAME", "constant NAME", "struct NAME" and "member STRUCT NAME".
/^typedef struct [a-z0-9_]+ [{]/ { struct = $3; print "struct", struct; next }
/^[}]/ { struct = "" }

struct && /^    [a-z].*;/ {
    sub(/;.*/, "")
    gsub(/\[[^]]*\]|\*/, "")
    count = split($0, declarators, ",")
    for (i = 1; i <= count; i++) {
        sub(/.* /, "", declarators[i])
        print "member", struct, declarators[i]
    }
}

/^(    |#define )(SPK|ICCG)_/ && match($0, /(SPK|ICCG)_[A-Z0-9_]+/) {
    # Fortran ignores case, so it has spk_version() alone.
    if (substr($0, RSTART, RLENGTH) != "SPK_VERSION")
        print "constant", substr($0, RSTART, RLENGTH)
}

/^[a-z]/ && match($0, /(spk|iccg)_[a-z0-9_]+[(]/) { print "function", substr($0, RSTART, RLENGTH - 1) }
