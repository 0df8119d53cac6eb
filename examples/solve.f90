! Solves -u'' = 1 on (0, 1) with u = 0 at both ends. The answer is u = x (1 - x) / 2.
!
!     gfortran -I/usr/local/include solve.f90 -lspkernels
program solve
    use spkernels
    implicit none
    integer, parameter :: n = 99, middle = 50
    real(c_double), parameter :: h = 1d0 / (n + 1)
    integer(c_int) :: row_ptr(n + 1), col(2 * n), status
    real(c_double) :: val(2 * n), b(n), u(n)
    type(iccg_result) :: result
    integer :: i

    ! The upper triangle is enough. The last row ends at its diagonal.
    do i = 1, n
        row_ptr(i) = 2 * i - 1
        col(2 * i - 1:2 * i) = [i, i + 1]
        val(2 * i - 1:2 * i) = [2, -1]
    end do
    row_ptr(n + 1) = 2 * n
    b = h * h

    status = iccg_solve(n, row_ptr, col, val, b, u, iccg_options(rtol=1d-10), result)
    if (status /= SPK_OK) error stop spk_last_error()
    print '(a, f8.6, a, i0, a, es7.1)', 'u(0.5) = ', u(middle), ' after ', result%iterations, &
        ' iterations, residual ', result%residual
    if (abs(u(middle) - 0.125d0) > 1d-6) error stop 'wrong answer'
end program
