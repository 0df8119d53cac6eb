! The discrete sine basis is orthonormal: the first half of its vectors, times the second, is zero.
!
!     gfortran -I/usr/local/include matmul.f90 -lspkernels
program orthogonal
    use spkernels
    implicit none
    integer, parameter :: n = 24, half = 12
    real(c_double), parameter :: angle = acos(-1d0) / (n + 1)
    real(c_double) :: q(n, n), overlap(half, half)
    integer :: i, j, status

    do concurrent (i = 1:n, j = 1:n)
        q(i, j) = sqrt(2d0 / (n + 1)) * sin(i * j * angle)
    end do

    ! As in BLAS, an element stands for the submatrix that starts there.
    overlap = 1
    status = spk_dgemm('Transpose', 'N', half, half, n, 1d0, q, n, q(1, half + 1), n, 0d0, &
        overlap, half)
    if (status /= SPK_OK) error stop spk_last_error()
    print '(a, es7.1)', 'largest overlap: ', maxval(abs(overlap))
    if (maxval(abs(overlap)) > 1d-13) error stop 'wrong answer'
end program
