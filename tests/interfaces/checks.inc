    ! Included among the procedures of a test program. The first failure ends it.
    subroutine check(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (.not. condition) error stop 'failed: ' // what // '. Last error: ' // spk_last_error()
    end subroutine

    subroutine ok(status)
        integer, intent(in) :: status
        call check(status == SPK_OK, 'a call')
    end subroutine
