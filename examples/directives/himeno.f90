! The Jacobi sweep of Himeno's benchmark, with its constant coefficients, as loops or as sections.
! Untranslated, both run, and the second writes what the first did.
program himeno
    implicit none
    integer, parameter :: edge = 33
    real, save :: p(edge, edge, edge), next(edge, edge, edge)
    double precision :: first, gosa
    integer :: s

    do s = 1, edge
        p(:, :, s) = real((s - 1)**2) / (edge - 1)**2
    end do
    next = p
    !OAT$ call OAT_ATexec(OAT_STATIC, OAT_StaticRoutines)
    call sweep(edge - 1, first)
    do s = 2, 10
        call sweep(edge - 1, gosa)
    end do
    print '(a, es10.4, a, es10.4)', 'gosa ', first, ', then ', gosa

    ! At first, each inner cell has the same residual.
    if (abs(first * (3d0 * (edge - 1)**2)**2 / (edge - 2)**3 - 1) > 1d-3) error stop 'wrong answer'
    if (gosa >= first) error stop 'no progress'

contains

    subroutine sweep(m, gosa)
        integer, intent(in) :: m
        double precision, intent(out) :: gosa
        integer :: i, j, k
        !OAT$ static select region start
        !OAT$ name Himeno
        !OAT$ select sub region start
        !OAT$ name loops
        do k = 2, m
            do j = 2, m
                do i = 2, m
                    next(i, j, k) = 0.2 * p(i, j, k) + 0.8 / 6 * ( &
                        p(i + 1, j, k) + p(i, j + 1, k) + p(i, j, k + 1) &
                        + p(i - 1, j, k) + p(i, j - 1, k) + p(i, j, k - 1))
                end do
            end do
        end do
        !OAT$ select sub region end
        !OAT$ select sub region start
        !OAT$ name sections
        next(2:m, 2:m, 2:m) = 0.2 * p(2:m, 2:m, 2:m) + 0.8 / 6 * ( &
            p(3:m + 1, 2:m, 2:m) + p(2:m, 3:m + 1, 2:m) + p(2:m, 2:m, 3:m + 1) &
            + p(1:m - 1, 2:m, 2:m) + p(2:m, 1:m - 1, 2:m) + p(2:m, 2:m, 1:m - 1))
        !OAT$ select sub region end
        !OAT$ static select region end
        gosa = sum(((next - p) / 0.8d0)**2)
        p = next
    end subroutine
end program
