! The measurement of region_c.c, through the Fortran module.
program region_fortran
    use spkernels
    implicit none
    integer, parameter :: calls = 2000000, rounds = 5
    real(c_double) :: dynamic, static

    dynamic = nanoseconds(SPK_MOMENT_DYNAMIC)
    static = nanoseconds(SPK_MOMENT_STATIC)
    print '(2f10.1)', dynamic, static

contains

    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status /= SPK_OK) error stop spk_last_error()
    end subroutine

    real(c_double) function nanoseconds(moment)
        integer(c_int), intent(in) :: moment
        type(spk_region) :: region
        type(spk_run) :: run
        integer(c_int64_t) :: start, finish, rate
        integer :: round, i
        call require(spk_region_create('empty', moment, out=region))
        call require(spk_region_add_range(region, 'i', 1, 4, 1))
        call require(spk_region_add_range(region, 'j', 1, 4, 1))
        nanoseconds = huge(nanoseconds)
        do round = 1, rounds
            call system_clock(start, rate)
            do i = 1, calls
                call require(spk_region_begin(region, 1000_c_int64_t, run))
                call require(spk_region_end(region, run))
            end do
            call system_clock(finish)
            nanoseconds = min(nanoseconds, &
                1d9 * real(finish - start, c_double) / real(rate * calls, c_double))
        end do
        call spk_region_destroy(region)
    end function
end program
