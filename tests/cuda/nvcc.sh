# Sourced by the tests that compile translated CUDA. Without nvcc, the test ends here.
# shellcheck shell=sh

NVCC=${NVCC:-nvcc}
if ! command -v "$NVCC" >/dev/null; then
    echo "SKIPPED: there is no nvcc"
    exit 0
fi

# build_cuda PROGRAM SOURCE...: as a user would, with -lspkernels alone. $include is the headers'
# folder. The build's flags for the linker, such as a sanitizer's, go to the host's compiler.
include=$PWD/include
build_cuda() {
    program=$1
    shift
    host_flags=
    libraries=
    for word in $SPK_LIBS; do
        case $word in
        -f*) host_flags="$host_flags -Xcompiler=$(echo "$word" | sed 's/,/\\,/g')" ;;
        *) libraries="$libraries $word" ;;
        esac
    done
    # shellcheck disable=SC2086 # each is several words
    "$NVCC" -I"$include" -Werror=all-warnings $host_flags "$@" $libraries -o "$program"
}
