! The propagator on arrays of rank three, whose sides differ so that a wrong order shows.
program test_fortran_wave
    use spkernels
    implicit none (type, external)
    integer, parameter :: nx = 12, ny = 10, nz = 9, steps = 6
    real(c_float), dimension(nx, ny, nz), target :: density = 2000, lambda = 4e9, mu = 2e9
    real(c_float), target :: samples(3) = [0, 1, 0]
    type(spk_wave_model) :: model
    real(c_float) :: limit

    model = spk_wave_model(nx, ny, nz, dx=10, dy=20, dz=30, density=c_loc(density), &
        lambda=c_loc(lambda), mu=c_loc(mu))
    call ok(spk_wave_stable_dt(model, limit))
    model%dt = limit / 2
    call test_trace_and_restart()
    call test_choices()
    call test_refusal()
    print '(a)', 'Fortran waves: passed'

contains

    include 'checks.inc'

    type(spk_wave) function started() result(w)
        call ok(spk_wave_create(model, w))
        call ok(spk_wave_add_source(w, spk_wave_source(x=50, y=80, z=120, &
            moment=[1, 2, 3, 4, 5, 6] * 1d9, wavelet=SPK_SAMPLED, sample_count=size(samples), &
            interval=4 * model%dt, samples=c_loc(samples))))
    end function

    subroutine test_trace_and_restart()
        type(spk_wave) :: w, restarted
        real(c_float) :: values(nx, ny, nz), again(nx, ny, nz), trace(steps)
        integer :: field, number

        w = started()
        call ok(spk_wave_add_receiver(w, SPK_VX, 0d0, 0d0, 0d0))
        call ok(spk_wave_add_receiver(w, SPK_SXX, 60d0, 80d0, 90d0, number))
        call check(number == 1, 'receivers count from 0')
        call ok(spk_wave_step(w, steps / 2))

        restarted = started()
        do field = SPK_VX, SPK_SYZ
            call ok(spk_wave_get(w, field, values))
            call ok(spk_wave_set(restarted, field, values))
        end do
        call ok(spk_wave_set_step(restarted, int(steps / 2, c_int64_t)))
        call ok(spk_wave_step(restarted, steps / 2))
        call ok(spk_wave_step(w, steps / 2))

        call ok(spk_wave_get(w, SPK_SXX, values))
        call ok(spk_wave_get(restarted, SPK_SXX, again))
        call check(all(abs(values - again) <= 0), 'a restart is exact')
        call ok(spk_wave_get_trace(w, number, 0_c_int64_t, steps, trace))
        call check(abs(trace(steps) - values(7, 5, 4)) < 1e-5 * abs(trace(steps)), &
            'a receiver on a node records that node')
        call spk_wave_destroy(w)
        call spk_wave_destroy(restarted)
    end subroutine

    subroutine test_choices()
        type(spk_wave) :: w
        type(spk_wave_info) :: info
        character(40) :: name

        w = started()
        name = spk_variant_name('wave', 0)
        call ok(spk_wave_choose(w, 'wave  ', name))
        call ok(spk_wave_step(w, 2))
        call ok(spk_wave_get_info(w, info))
        call check(info%variant == name .and. info%step == 2, 'the variant and the step')
        call spk_wave_destroy(w)
    end subroutine

    subroutine test_refusal()
        type(spk_wave) :: w

        model%dt = 2 * limit
        call check(spk_wave_create(model, w) == SPK_INVALID_ARGUMENT, 'an unstable step')
        call check(.not. c_associated(w%address), 'no handle after a refusal')
    end subroutine
end program
