! A code with its own time loop: an explosion in rock, timed as its P wave passes a receiver.
!
!     gfortran -I/usr/local/include time_loop.f90 -lspkernels
program time_loop
    use spkernels
    implicit none
    integer, parameter :: n = 48, centre = 24, offset = 12, steps = 60
    real, parameter :: h = 100, dt = 0.008, vp = 5000, duration = 0.2, pi = acos(-1.)
    real, dimension(-1:n + 2, -1:n + 2, -1:n + 2), save :: vx = 0, vy = 0, vz = 0, sxx = 0, &
        syy = 0, szz = 0, sxy = 0, sxz = 0, syz = 0, d1, d2, d3, d4, d5, d6, d7, d8, d9, density, mu
    real :: g(-1:n + 2), pressure(steps), pulse, arrival
    type(spk_grid) :: grid
    integer :: step

    grid = spk_grid(lower=lbound(vx), upper=ubound(vx), first=[1, 1, 1], last=[n, n, n])
    density = 2700
    mu = density * vp**2 / 3 ! and lambda is the same
    call need(spk_sponge_profile(n, 8, g(1)))

    do step = 1, steps
        call differentiate(SPK_FORWARD, sxx, d1, syy, d2, szz, d3)
        call differentiate(SPK_BACKWARD, sxy, d6, sxy, d4, sxz, d5)
        call differentiate(SPK_BACKWARD, sxz, d8, syz, d9, syz, d7)
        call need(spk_velocity_update(grid, dt, vx, vy, vz, dxsxx=d1, dysyy=d2, dzszz=d3, &
            dysxy=d4, dzsxz=d5, dxsxy=d6, dzsyz=d7, dxsxz=d8, dysyz=d9, density=density, &
            gx=g, gy=g, gz=g))

        ! A parallel code would exchange the velocities' halos here, and the stresses' below.
        call differentiate(SPK_BACKWARD, vx, d1, vy, d2, vz, d3)
        call differentiate(SPK_FORWARD, vy, d4, vx, d5, vx, d7)
        call differentiate(SPK_FORWARD, vz, d6, vz, d8, vy, d9)
        call need(spk_stress_update(grid, dt, sxx, syy, szz, sxy, sxz, syz, dxvx=d1, dyvy=d2, &
            dzvz=d3, dxvy=d4, dyvx=d5, dxvz=d6, dzvx=d7, dyvz=d8, dzvy=d9, lambda=mu, mu=mu, &
            gx=g, gy=g, gz=g))

        pulse = 1e6 * sin(pi * min((step - 0.5) * dt / duration, 1.))**3
        sxx(centre, centre, centre) = sxx(centre, centre, centre) - pulse
        syy(centre, centre, centre) = syy(centre, centre, centre) - pulse
        szz(centre, centre, centre) = szz(centre, centre, centre) - pulse
        associate (i => centre + offset, j => centre)
            pressure(step) = -(sxx(i, j, j) + syy(i, j, j) + szz(i, j, j)) / 3
        end associate
    end do

    ! The pressure follows the pulse's slope, whose peak and trough lie either side of its middle.
    arrival = (maxloc(pressure, 1) + minloc(pressure, 1)) * dt / 2 - duration / 2
    print '(a, f5.3, a, f5.3, a)', 'the P wave took ', arrival, ' s; in theory ', &
        offset * h / vp, ' s'
    if (abs(arrival - offset * h / vp) > 2 * dt) error stop 'wrong answer'

contains

    subroutine need(status)
        integer, intent(in) :: status
        if (status /= SPK_OK) error stop spk_last_error()
    end subroutine

    subroutine differentiate(stagger, f, dxf, p, dyp, r, dzr)
        integer, intent(in) :: stagger
        real, intent(in) :: f(*), p(*), r(*)
        real, intent(inout) :: dxf(*), dyp(*), dzr(*)
        call need(spk_staggered_derivative(grid, SPK_ALONG_X, stagger, h, f, dxf))
        call need(spk_staggered_derivative(grid, SPK_ALONG_Y, stagger, h, p, dyp))
        call need(spk_staggered_derivative(grid, SPK_ALONG_Z, stagger, h, r, dzr))
    end subroutine
end program
