! Runs a generated nest at awkward sizes, with its arrays apart and overlapping, and prints a hash.
module driver
    implicit none
    private
    public :: leave, run
    integer, parameter :: side = 24, cells = side * side
    integer, parameter :: sizes(3, 9) = reshape([0, 3, 2, 3, -1, 2, 4, 3, 0, 1, 1, 1, 2, 2, 2, &
                                                 3, 3, 3, 4, 5, 7, 7, 4, 5, 5, 7, 4], [3, 9])
    integer(8) :: hash
contains
    subroutine mix(values)
        real(8), intent(in) :: values(:)
        integer :: i
        do i = 1, size(values)
            hash = ieor(ishftc(hash, 7), transfer(values(i), hash))
        end do
    end subroutine

    subroutine leave(i, j, k, visits, r, s, t)
        integer, intent(in) :: i, j, k, visits
        real(8), intent(in) :: r, s, t
        call mix([real(8) :: i, j, k, visits, r, s, t])
    end subroutine

    ! Overlap 0 is none. Then c is a; d is b, less a cell; d is c, a row on; y is in a; rows overlap.
    subroutine run(nest, number, overlaps)
        external :: nest
        integer, intent(in) :: number, overlaps
        real(8), target, save :: store(0:6 * cells - 1)
        integer :: overlap, z, i, at(6), map(side)
        map = [(mod(i * 7, 11), i = 1, side)]
        do overlap = 0, overlaps - 1
            hash = 0
            at = [(i * cells, i = 0, 5)]
            if (overlap == 1) at(3) = at(1)
            if (overlap == 2) at(4) = at(2) - 1
            if (overlap == 3) at(4) = at(3) + side
            if (overlap == 4) at(6) = at(1) + 3 * side
            do z = 1, size(sizes, 2)
                store = [(mod(i * 37, 101) / 101d0, i = 1, size(store))]
                call nest(sizes(1, z), sizes(2, z), sizes(3, z), 1 + mod(z, 2), &
                          merge(3, side, overlap == 5), store(at(1)), &
                          store(at(2)), store(at(3)), store(at(4)), store(at(5)), store(at(6)), map)
                call mix(store)
            end do
            print '(a, i0, i2, 1x, z16)', 'nest', number, overlap, hash
        end do
    end subroutine
end module
