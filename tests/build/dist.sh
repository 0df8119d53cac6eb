#!/bin/sh
# The last commit as a stranger gets it: as the source archive, and as a clone. Each is built with
# one set of tuning results, installed, and used once its source is gone.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BUILD MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH SPK_TUNE_PATH SPK_PIN

fail() {
    echo "failed: $*" >&2
    exit 1
}

# offline COMMAND...: runs it with no network, and with a git that always fails.
offline() {
    PATH=$work/no-git:$PATH unshare --map-root-user --net "$@"
}

# install_from FOLDER SECONDS: builds, tunes and installs under FOLDER-prefix.
install_from() (
    echo "== building in $1"
    cd "$1"
    offline ./configure --prefix="$work/$1-prefix"
    offline make -j"$(nproc)" all tuner >/dev/null
    offline make tune TUNE_SECONDS="$2"
    offline make -s install LDCONFIG=true
)

# use PREFIX: builds and runs the examples in each documented way.
use() (
    echo "== using $1"
    prefix=$work/$1
    export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
    "$prefix/bin/spk" info --json | grep -q '"tuned": true' || fail "$1 is not tuned; were the cores busy?"
    mkdir "$1-user" && cd "$1-user"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(user C)' \
        'find_package(spkernels REQUIRED)' >CMakeLists.txt
    # shellcheck disable=SC2046 # pkg-config prints several words
    for source in "$work"/examples/*.c; do
        name=$(basename "$source" .c)
        $CC -I"$prefix/include" "$source" -L"$prefix/lib" -lspkernels -lm -o "$name.plain"
        $CC "$source" $(pkg-config --cflags --libs spkernels) -lm -o "$name.shared"
        $CC "$source" "$prefix/lib/libspkernels.a" -Wl,--as-needed \
            $(pkg-config --cflags --libs --static spkernels) -o "$name.static"
        ! ldd "$name.static" | grep libspkernels || fail "$name.static needs the shared library"
        printf '%s\n' "add_executable($name.cmake-built $source)" \
            "target_link_libraries($name.cmake-built spkernels::spkernels m)" >>CMakeLists.txt
    done
    for source in ${FC:+"$work"/examples/*.f90}; do
        $FC -I"$prefix/include" "$source" -L"$prefix/lib" -lspkernels -o "${source##*/}.plain"
    done
    cmake -B cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build cmake >/dev/null
    for program in ./*.plain; do
        LD_LIBRARY_PATH=$prefix/lib "$program" >/dev/null || fail "$program"
    done
    for program in ./*.shared ./*.static cmake/*.cmake-built; do
        "$program" >/dev/null || fail "$program"
    done
)

# unpack: the source archive, in the folder "archive".
unpack() {
    mkdir archive
    tar -xzf source.tar.gz -C archive --strip-components=1
}

git clone -q "file://$PWD" "$work/clone"
cd "$work"
mkdir no-git
ln -s /bin/false no-git/git
make -s -C clone dist ARCHIVE="$work/source.tar.gz"
[ "$(tar -tzf source.tar.gz | sed '\|/$|d; s|^[^/]*/||' | sort)" = "$(git -C clone ls-files | sort)" ] ||
    fail 'the archive and the repository hold different files'
unpack
cp -R archive/examples .

install_from archive "${TUNE_SECONDS:-5}"
cp -R archive/tuning clone
install_from clone 0
rm -rf archive clone

for library in libspkernels.a libspkernels.so; do
    cmp "archive-prefix/lib/$library" "clone-prefix/lib/$library" || fail "$library is not reproducible"
done
use archive-prefix
use clone-prefix

# The source has to come back to uninstall, with the results that name the installed ones.
unpack
cp -R archive-prefix/share/spkernels/tuning archive
for prefix in "$work/archive-prefix" "$work/clone-prefix"; do
    make -s -C archive uninstall prefix="$prefix" LDCONFIG=true >/dev/null
    [ -z "$(find "$prefix" ! -type d)" ] || fail "uninstall left files in $prefix"
done
echo passed
