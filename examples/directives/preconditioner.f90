! A preconditioner chosen while the program runs: the least residual, of those that need few
! iterations. Each step solves once. Untranslated, the last alternative has the last word.
program preconditioner
    use spkernels
    implicit none
    integer, parameter :: n = 200
    integer(c_int) :: row_ptr(n + 1), col(2 * n), status
    real(c_double) :: val(2 * n), b(n), x(n)
    type(iccg_options) :: options
    type(iccg_result) :: result
    integer :: i, step

    do i = 1, n
        row_ptr(i) = 2 * i - 1
        col(2 * i - 1:2 * i) = [i, i + 1]
        val(2 * i - 1:2 * i) = [2.01d0, -1d0]
    end do
    row_ptr(n + 1) = 2 * n
    b = 1
    options%ordering = ICCG_ORDER_NATURAL
    do step = 1, 6
        !OAT$ dynamic select region start
        !OAT$ name Preconditioner
        !OAT$ according min (result%residual) .and. condition (result%iterations < 5)
        !OAT$ select sub region start
        !OAT$ name jacobi
        options%factor = ICCG_FACTOR_JACOBI
        !OAT$ select sub region end
        !OAT$ select sub region start
        !OAT$ name ic0
        options%factor = ICCG_FACTOR_IC0
        !OAT$ select sub region end
        status = iccg_solve(n, row_ptr, col, val, b, x, options, result)
        !OAT$ dynamic select region end
        if (status /= SPK_OK) error stop spk_last_error()
        print '(a, i0, a, i0, a)', 'step ', step, ': ', result%iterations, ' iterations'
    end do
    if (result%iterations >= 5) error stop 'a poor choice'
end program
