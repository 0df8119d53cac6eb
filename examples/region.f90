! Tunes a loop in place, at two sizes, ahead of its one real run. The rehearsals leave b as it was.
!
!     gfortran -I/usr/local/include region.f90 -lspkernels
program tuned_loop
    use spkernels
    implicit none
    integer(c_int64_t), parameter :: n = 200
    real(c_double), save :: a(n, n)
    real(c_double), save, target :: b(n, n)
    type(spk_region) :: region
    type(spk_run) :: run
    integer :: first, last, j

    call random_number(a)
    b = 1
    call check(spk_region_create('add_transpose', SPK_MOMENT_STATIC, out=region))
    call check(spk_region_add_range(region, 'block', 8, 64, 8))
    call check(spk_region_protect(region, c_loc(b), 8 * n * n, SPK_CHECK_BITS))
    call check(spk_region_rehearse(region, n / 2, n, n / 2))
    do
        call check(spk_region_begin(region, n, run))
        do first = 1, int(run%size), run%value(1)
            last = min(first + run%value(1) - 1, int(run%size))
            do j = 1, int(run%size)
                b(first:last, j) = b(first:last, j) + a(j, first:last)
            end do
        end do
        call check(spk_region_end(region, run))
        if (run%rehearsal == 0) exit
    end do
    print '(a, i0)', 'blocks of ', run%value(1)
    if (spk_region_rejection(region, 0) /= '') error stop 'a candidate was rejected'
    if (maxval(abs(b - 1 - transpose(a))) > 1d-15) error stop 'wrong answer'
    call spk_region_destroy(region)

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status /= SPK_OK) error stop spk_last_error()
    end subroutine
end program
