! Himeno's benchmark at size XS. Fortran's first index is the fastest, so arrays are (k, j, i).
program test_fortran_jacobi
    use spkernels
    implicit none (type, external)
    integer, parameter :: ni = 32, nj = 32, nk = 64
    real(c_float), allocatable, target :: one(:, :, :), sixth(:, :, :), zero(:, :, :), p(:, :, :)
    type(spk_jacobi_stencil) :: s
    real(c_double) :: gosa
    integer :: i

    allocate (one(nk, nj, ni), sixth(nk, nj, ni), zero(nk, nj, ni), p(nk, nj, ni))
    one = 1
    sixth = 1 / 6.0
    zero = 0
    do i = 1, ni
        p(:, :, i) = real((i - 1)**2) / (ni - 1)**2
    end do
    s = spk_jacobi_stencil(ni=ni, nj=nj, nk=nk, omega=0.8)
    if (spk_jacobi_sweep(s, p, 1) /= SPK_INVALID_ARGUMENT) error stop 'no arrays, yet no error'
    s%a = c_loc(one)
    s%a(4) = c_loc(sixth)
    s%b = c_loc(zero)
    s%c = c_loc(one)
    s%bnd = c_loc(one)
    s%source = c_loc(zero)
    if (spk_jacobi_sweep(s, p, 1) /= SPK_OK) error stop spk_last_error()
    if (spk_jacobi_sweep(s, p, 2, gosa) /= SPK_OK) error stop spk_last_error()
    if (abs(gosa / 6.229796d-3 - 1) > 0.005d0) error stop 'gosa is not the reference value'
    deallocate (one, sixth, zero, p)
    print '(a)', 'Fortran Jacobi sweeps: passed'
end program
