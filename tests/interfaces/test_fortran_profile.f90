! The profiler from Fortran: padded names, optional arguments and a handler.
module alarms
    use, intrinsic :: iso_c_binding
    implicit none
contains
    subroutine note(data, region, metric, value) bind(C)
        type(c_ptr), value :: data
        character(kind=c_char), intent(in) :: region(*), metric(*)
        real(c_double), value :: value
        real(c_double), pointer :: heard
        call c_f_pointer(data, heard)
        if (region(1) == 'l' .and. metric(6) == c_null_char) heard = value
    end subroutine
end module

program test_fortran_profile
    use alarms
    use spkernels
    implicit none
    character(16), parameter :: padded = 'loop'
    real(c_double), target :: heard = 0
    real(c_double) :: calls
    integer :: i

    call expect(spk_profile_start(), SPK_OK)
    call expect(spk_profile_alert(padded, 'calls', '>', 1d0, note, c_loc(heard)), SPK_OK)
    call expect(spk_profile_alert(padded, 'calls', '>', 9d0), SPK_OK)
    do i = 1, 3
        call expect(spk_profile_begin(padded), SPK_OK)
        call expect(spk_profile_end('loop'), SPK_OK)
    end do
    call expect(spk_profile_end('loop'), SPK_INVALID_ARGUMENT)
    call expect(spk_profile_get('loop', 'calls', calls), SPK_OK)
    if (nint(calls) /= 3 .or. nint(heard) /= 2) error stop 'wrong figures'
    call expect(spk_profile_write('-', SPK_PROFILE_CSV, padded), SPK_OK)
    call expect(spk_profile_write('/dev/null/profile.csv'), SPK_IO_ERROR)
    call expect(spk_profile_write_at_exit(region=padded), SPK_OK)
    call expect(spk_profile_start('a,b,c,d,e,f,g,h,i'), SPK_TOO_LARGE)
    call spk_profile_stop()
contains
    subroutine expect(status, expected)
        integer(c_int), intent(in) :: status, expected
        if (status /= expected) error stop spk_last_error()
    end subroutine
end program
