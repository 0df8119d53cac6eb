! The calls of calls.h that go through the Fortran module.
module fortran_calls
    use spkernels
    implicit none

contains

    integer(c_int) function bench_fortran_spmv(a, x, y) bind(C)
        type(spk_matrix), value :: a
        real(c_double), intent(in) :: x(*)
        real(c_double), intent(inout) :: y(*)
        bench_fortran_spmv = spk_spmv(a, 1d0, x, 0d0, y)
    end function

    integer(c_int) function bench_fortran_solve(n, row_ptr, col, val, b, x) bind(C)
        integer(c_int), value :: n
        integer(c_int), intent(in) :: row_ptr(*), col(*)
        real(c_double), intent(in) :: val(*), b(*)
        real(c_double), intent(inout) :: x(*)
        bench_fortran_solve = iccg_solve(n, row_ptr, col, val, b, x)
    end function

    integer(c_int) function bench_fortran_dgemm(m, n, k, a, b, c) bind(C)
        integer(c_int), value :: m, n, k
        real(c_double), intent(in) :: a(m, k), b(k, n)
        real(c_double), intent(inout) :: c(m, n)
        bench_fortran_dgemm = spk_dgemm('N', 'N', m, n, k, 1d0, a, m, b, k, 0d0, c, m)
    end function
end module
