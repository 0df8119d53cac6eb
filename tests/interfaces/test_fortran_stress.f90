! The pieces of a time step on arrays with lower bounds, against array expressions.
program test_fortran_stress
    use spkernels
    implicit none (type, external)
    integer, parameter :: nx = 19, ny = 4, nz = 3
    real(c_float), parameter :: dt = 0.25
    real(c_float), dimension(-1:nx + 2, -1:ny + 2, 0:nz + 1) :: lambda, mu, q
    real(c_float) :: d(-1:nx + 2, -1:ny + 2, 0:nz + 1, 9), s(-1:nx + 2, -1:ny + 2, 0:nz + 1, 6)
    real(c_float) :: gx(-1:nx + 2), gz(0:nz + 1), g(nx, ny, nz)
    type(spk_grid) :: grid
    integer :: i, k

    d = reshape([(1 + mod(7 * i, 11), i = 1, size(d))], shape(d))
    mu = reshape([(1 + mod(5 * i, 13), i = 1, size(mu))], shape(mu))
    lambda = 14 - mu
    q = 1 - mu / 100
    gx = 0
    gz = 0
    call check(spk_sponge_profile(nx, 5, gx(1)) == SPK_OK, 'gx')
    call check(spk_sponge_profile(nz, 2, gz(1)) == SPK_OK, 'gz')
    do concurrent (i = 1:nx, k = 1:nz)
        g(i, :, k) = gx(i) * gz(k)
    end do
    grid = spk_grid(lower=lbound(mu), upper=ubound(mu), first=[1, 1, 1], last=[nx, ny, nz])

    call test_stress()
    call test_velocity()
    call test_derivative_and_sponge()
    print '(a)', 'Fortran stress: passed'

contains

    subroutine check(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (.not. condition) error stop 'failed: ' // what // '. Last error: ' // spk_last_error()
    end subroutine

    ! The cells that are written, or their neighbours along an axis.
    function inner(a, axis, by)
        real(c_float), intent(in) :: a(-1:, -1:, 0:)
        integer, intent(in), optional :: axis, by
        real(c_float) :: inner(nx, ny, nz)
        integer :: o(3)
        o = 0
        if (present(axis)) o(axis) = by
        inner = a(1 + o(1):nx + o(1), 1 + o(2):ny + o(2), 1 + o(3):nz + o(3))
    end function

    function term(n)
        integer, intent(in) :: n
        real(c_float) :: term(nx, ny, nz)
        term = inner(d(:, :, :, n))
    end function

    subroutine expect(n, wanted, what)
        integer, intent(in) :: n
        real(c_float), intent(in) :: wanted(:, :, :)
        character(*), intent(in) :: what
        call check(all(abs(inner(s(:, :, :, n)) - wanted) < 1e-5 * maxval(abs(wanted))), what)
        call check(all(abs(s(0, :, :, n) - 1) <= 0), 'the halo of ' // what)
    end subroutine

    subroutine test_stress()
        type(spk_stress_options) :: options
        type(spk_stress_info) :: info
        integer :: n
        options = spk_stress_options(form=SPK_SHEAR_LOCAL, variant=SPK_STRESS_SPLIT_J)
        s = 1
        call check(SPK_OK == spk_stress_update(grid, dt, s(:, :, :, 1), s(:, :, :, 2), &
            s(:, :, :, 3), s(:, :, :, 4), s(:, :, :, 5), s(:, :, :, 6), d(:, :, :, 1), &
            d(:, :, :, 2), d(:, :, :, 3), d(:, :, :, 4), d(:, :, :, 5), d(:, :, :, 6), &
            d(:, :, :, 7), d(:, :, :, 8), d(:, :, :, 9), lambda, mu, gx=gx, gz=gz, q=q, &
            options=options), 'stress')
        do n = 1, 3
            call expect(n, (1 + dt * (inner(lambda) * (term(1) + term(2) + term(3)) &
                + 2 * inner(mu) * term(n))) * g * inner(q), 'a normal stress')
            call expect(3 + n, (1 + dt * inner(mu) * (term(2 * n + 2) + term(2 * n + 3))) * g &
                * inner(q), 'a shear stress')
        end do
        call check(spk_stress_get_info(grid, options, info) == SPK_OK, 'info')
        call check(info%variant == SPK_STRESS_SPLIT_J .and. info%threads == 1, 'the choices')
    end subroutine

    subroutine test_velocity()
        integer, parameter :: terms(3, 3) = reshape([1, 4, 5, 2, 6, 7, 3, 8, 9], [3, 3])
        integer :: n
        s = 1
        call check(SPK_OK == spk_velocity_update(grid, dt, s(:, :, :, 1), s(:, :, :, 2), &
            s(:, :, :, 3), d(:, :, :, 1), d(:, :, :, 2), d(:, :, :, 3), d(:, :, :, 4), &
            d(:, :, :, 5), d(:, :, :, 6), d(:, :, :, 7), d(:, :, :, 8), d(:, :, :, 9), mu), &
            'velocity')
        do n = 1, 3
            call expect(n, 1 + 2 * dt / (inner(mu) + inner(mu, n, 1)) &
                * (term(terms(1, n)) + term(terms(2, n)) + term(terms(3, n))), 'a velocity')
        end do
    end subroutine

    subroutine test_derivative_and_sponge()
        s = 1
        call check(spk_staggered_derivative(grid, SPK_ALONG_Y, SPK_BACKWARD, 2., mu, s) == SPK_OK, &
            'derivative')
        call expect(1, (9 * (inner(mu) - inner(mu, 2, -1)) / 8 &
            - (inner(mu, 2, 1) - inner(mu, 2, -2)) / 24) / 2, 'a derivative')
        call check(spk_sponge_apply(grid, s(:, :, :, 2), gx=gx, gz=gz) == SPK_OK, 'sponge')
        call expect(2, g, 'the sponge')
        grid%first(3) = -1
        call check(spk_sponge_apply(grid, s, gx) == SPK_INVALID_ARGUMENT, 'a bad range')
        call check(index(spk_last_error(), 'along z, the range -1 to 3') > 0, 'its message')
    end subroutine
end program
