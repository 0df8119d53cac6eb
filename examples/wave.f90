! A hammer blow on soil over rock, recorded on the surface 20 m away.
!
!     gfortran -I/usr/local/include wave.f90 -lspkernels
program hammer
    use spkernels
    implicit none
    integer, parameter :: nx = 48, ny = 28, nz = 24, steps = 200
    real(c_float), dimension(nx, ny, nz), target :: density, lambda, mu
    real(c_float) :: limit, vz(steps)
    type(spk_wave_model) :: model
    type(spk_wave) :: w
    integer :: geophone

    density = 2400
    mu = density * 1200.0**2
    density(:, :, :5) = 1800
    mu(:, :, :5) = density(:, :, :5) * 500.0**2
    lambda = mu

    model = spk_wave_model(nx, ny, nz, sponge_width=10, dx=1, dy=1, dz=1, free_surface=1, &
        density=c_loc(density), lambda=c_loc(lambda), mu=c_loc(mu))
    call must(spk_wave_stable_dt(model, limit))
    model%dt = 0.9 * limit
    call must(spk_wave_create(model, w))
    call must(spk_wave_add_source(w, spk_wave_source(x=13, y=14, z=0, force=[0d0, 0d0, 1d4], &
        wavelet=SPK_RICKER, frequency=70)))
    call must(spk_wave_add_receiver(w, SPK_VZ, 33d0, 14d0, 0d0, geophone))
    call must(spk_wave_step(w, steps))
    call must(spk_wave_get_trace(w, geophone, 0_c_int64_t, steps, vz))
    call spk_wave_destroy(w)

    print '(a, es7.1, a, f4.1, a)', 'the ground moves at up to ', maxval(abs(vz)), ' m/s, after ', &
        1000 * (maxloc(abs(vz), 1) - 0.5) * model%dt, ' ms'
    if (.not. maxval(abs(vz)) > 0) error stop 'nothing arrived'

contains

    subroutine must(status)
        integer, intent(in) :: status
        if (status /= SPK_OK) error stop spk_last_error()
    end subroutine
end program
