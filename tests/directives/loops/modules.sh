#!/bin/sh
# What another Fortran file declares is read, or else confirmed by the compiler.
[ -n "$FC" ] || exit 0
modules=$(cd "$BUILD" && pwd)/mod
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir far
cat >far/any_name.f90 <<'END'
module kinds
    integer, parameter, private :: dp = kind(1d0)
    real(dp), allocatable :: weight(:)
end module
MODULE Fields ! of the model
    use kinds
    type counter
        real :: step(5) = 1
    contains
        procedure, nopass :: take => next
    end type
    type(counter) :: counters(2:3)
    real, target :: store(5, 6)
    real, pointer :: left(:, :), right(:, :)
    integer :: calls = 0
contains
    real function next(i)
        calls = calls + 1
        next = calls * i
    end function
    pure real function half(i)
        integer, intent(in) :: i
        half = i / 2.0
    end function
end module
END
printf '%s\n' 'real table(5)' 'common /tables/ table' >far/tables.inc
$FC -c far/any_name.f90

# shellcheck disable=SC2086 # the libraries are a list
build() {
    $FC -Wall -Werror -Ifar -I"$modules" "$1" any_name.o $SPK_LIBS -o "$2" 2>err
}

# nest STATEMENT OPTION...
nest() {
    cat >nest.f90 <<END
use fields
use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
include 'tables.inc'
real :: a(5, 5) = 0
weight = [(1d0 / i, i = 1, 5)]
table = 2
store = reshape([(i, i = 1, 30)], [5, 6])
left => store(:, 2:)
right => store(5:1:-1, :5)
!OAT\$ dynamic unroll (j) region start
!OAT\$ varied (j) from 1 to 2
do j = 1, 5
    do i = 1, 5
        $1
    end do
end do
!OAT\$ dynamic unroll (j) region end
print *, a, store
end
END
    shift
    spk 0 translate nest.f90 -o translated.f90 "$@"
}

agrees() {
    build nest.f90 original || fail "the original does not compile cleanly"
    build translated.f90 translated || fail "the translation does not compile cleanly"
    ./original >expected
    SPK_PIN=region1.j=2 ./translated | diff expected - >out || fail "the answer changed"
}

for function in 'next(i)' 'counters(2)%take(i)'; do
    nest "a(i, j) = $function"
    has err 'fields was not read'
    ! build translated.f90 translated || fail "$function passed for an array"
    nest "a(i, j) = $function" -I far
    has err "'j' is not unrolled"
done

nest 'a(i, j) = real(j / weight(i)) + table(i) * half(j) + merge(1, 0, ieee_is_nan(table(j)))' \
    -I far --depfile translated.d
[ ! -s err ] || fail "a safe nest drew a warning"
has translated.d far/any_name.f90
has translated.d far/tables.inc
agrees

nest 'left(i, j) = right(i, j) + table(i) * counters(3)%step(i)'
has translated.f90 j_depth
agrees

cp far/* .
nest 'a(i, j) = next(i)'
has err "what 'next' changes is not known"
cp any_name.f90 twin.f90
nest 'a(i, j) = next(i)'
has err 'fields was not read'

cat >part.f90 <<'END'
submodule (whole) part
contains
    module procedure fill
!OAT$ dynamic unroll (j) region start
!OAT$ varied (j) from 1 to 2
        do j = 1, 5; do i = 1, 5; a(i, j) = hidden(i); end do; end do
!OAT$ dynamic unroll (j) region end
    end procedure
end submodule
END
printf '%s\n' 'module whole' private 'external hidden' 'end module' >whole.f90
spk 0 translate part.f90 -o -
has err "what 'hidden' changes is not known"

echo '#define HERE (6 - i) /* from the end */' >far/macros.h
nest 'a(HERE, j) = i'
sed 's/^use fields/#include <macros.h>\n&/' nest.f90 >nest.F90
spk 0 translate nest.F90 -o translated.F90
! build translated.F90 translated || fail "an unread macro went unnoticed"
spk 0 translate nest.F90 -o translated.F90 -Ifar
has translated.F90 '(6 - i), j + 1)'
build translated.F90 translated || fail "the translation does not compile cleanly"
