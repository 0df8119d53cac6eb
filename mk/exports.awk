# Writes a shared library's version script. The input is `nm -P`: the names that our programs and
# other libraries leave undefined, then those that this one defines. The private node carries the
# full version, so that spk refuses to start with the library of another release.
$2 == "U" { wanted[$1] = 1 }
$2 != "U" && $1 ~ /^spki_/ && ($1 in wanted) { private = private "        " $1 ";\n" }

END {
    print "SPKERNELS_0 {\n    global:\n        spk_*; iccg_*; OAT_*; oat_*; __spkernels_*MOD_*;\n    local:\n        *;\n};"
    print "SPKERNELS_PRIVATE_" version " {\n" private "};"
}
