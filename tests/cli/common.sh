# shellcheck shell=sh
# Sourced by the tests of the spk command, which $SPK names. Each runs in an empty folder.
set -eu
unset SPK_PIN SPK_TUNE_PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    printf 'FAILED: spk %s: %s\n' "$last" "$*" >&2
    cat out err >&2
    exit 1
}

# spk CODE ARGUMENT... expects that exit code, and leaves the output in the files out and err.
spk() {
    expected=$1 code=0
    shift
    last=$*
    "$SPK" "$@" >out 2>err || code=$?
    [ "$code" = "$expected" ] || fail "exit code $code, not $expected"
}

# has FILE TEXT
has() {
    grep -qF -e "$2" "$1" || fail "$1 lacks: $2"
}

# The output is one JSON object: its strings and other scalars, then its lists and objects from the
# inside out, reduce to a single value.
is_json() {
    reduced=$(LC_ALL=C sed -E '
        s/"([^"\\[:cntrl:]]|\\["\\]|\\u[0-9a-f]{4})*"/S/g
        s/-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?|true|false|null/V/g
        :again
        s/\[([SVO](, [SVO])*)?\]/V/
        s/\{(S: [SVO](, S: [SVO])*)?\}/O/
        t again' out)
    [ "$reduced" = O ] || fail "the output is not one JSON object"
}

# between KEY LOW HIGH checks the last number of that name in the JSON output.
between() {
    value=$(sed -n "s/.*\"$1\": \([-0-9][^,}]*\).*/\1/p" out)
    awk -v x="$value" -v low="$2" -v high="$3" 'BEGIN { exit !(x != "" && x >= low && x <= high) }' ||
        fail "$1 is \"$value\", not from $2 to $3"
}

# mtx FILE KIND LINE... writes a Matrix Market file.
mtx() {
    file=$1 kind=$2
    shift 2
    printf '%s\n' "%%MatrixMarket matrix $kind" "$@" >"$file"
}

# holds FILE VALUE... compares an array's values, to six decimals.
holds() {
    file=$1
    shift
    awk -v list="$*" 'BEGIN { count = split(list, value) }
        NR > 2 && ($1 - value[NR - 2]) ^ 2 > 1e-12 { wrong = 1 }
        END { exit wrong || NR - 2 != count }' "$file" || fail "$file does not hold $*"
}
