# Reports the links in these Markdown pages that lead nowhere.

# A path from the root, as it is written when no step is wasted.
function direct(path) {
    sub(/^\.\//, "", path)
    sub(/^[^\/]+\/\.\.\//, "", path)
    return path
}

# GitHub's name for a heading.
function anchor(heading) {
    sub(/^#+ /, "", heading)
    gsub(/[^A-Za-z0-9_ -]/, "", heading)
    gsub(/ /, "-", heading)
    return tolower(heading)
}

function exists(path) {
    return path ~ /^[A-Za-z0-9_.\/-]+$/ && system("test -e " path) == 0
}

FNR == 1 {
    page = folder = direct(FILENAME)
    sub(/[^\/]*$/, "", folder)
    known[page]
}

$1 ~ /^```/ { in_code = !in_code }
in_code { next }

/^#+ / { known[page "#" anchor($0)] }

{
    gsub(/`[^`]*`/, "")
    for (rest = $0; match(rest, /\]\([^):]*\)/); rest = substr(rest, RSTART + RLENGTH)) {
        link = substr(rest, RSTART + 2, RLENGTH - 3)
        place[link ~ /^#/ ? page link : direct(folder link)] = page ":" FNR
    }
}

END {
    for (target in place)
        if (!(target in known) && !exists(target)) {
            print "FAILED: " place[target] " links to " target > "/dev/stderr"
            failed = 1
        }
    exit failed
}
