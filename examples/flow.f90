! Incompressible flow of varying density, by Chorin's projection on Harlow and Welch's staggered
! grid, periodic in x and y. The density moves, so each pressure step has a new, singular matrix.
!
! The answer is manufactured: Taylor-Green vortices drift across the box, heavy and light in turn,
! and a body force keeps their shape. Halving the cells' width must quarter the errors.
!
!     gfortran -O2 -I/usr/local/include flow.f90 -lspkernels && ./a.out [CELLS_A_SIDE]
program flow
    use spkernels
    implicit none
    integer, parameter :: dp = c_double
    real(dp), parameter :: width = 2 * acos(-1d0), duration = 1, viscosity = 0.01d0
    real(dp), parameter :: drift(2) = [1d0, 0.5d0]

    ! u(i, j) lies on the face after cell (i, j) in x, and v(i, j) on that after it in y.
    type :: fluid
        real(dp), allocatable :: u(:, :), v(:, :), rho(:, :)
    end type

    type(spk_matrix) :: matrix
    type(iccg_solver) :: solver
    real(dp) :: h, coarse(3), fine(3), order(3)
    integer :: n, cells, iterations

    cells = cells_a_side()
    print '(a)', ' cells  solves  iterations  error in velocity   density  pressure'
    call simulate(cells / 2, coarse)
    call simulate(cells, fine)
    order = log(coarse / fine) / log(real(cells, dp) / (cells / 2))
    print '(a, t35, 3f10.2)', ' order', order
    if (.not. all(abs(order - 2) < 0.25d0)) error stop 'wrong answer'

contains

    subroutine simulate(side, errors)
        integer, intent(in) :: side
        real(dp), intent(out) :: errors(3)
        real(dp), allocatable :: p(:, :)
        type(fluid) :: now, half, next, answer
        real(dp) :: dt
        integer :: step, steps

        n = side
        h = width / n
        steps = ceiling(duration / min(h / 4, h**2 / (8 * viscosity)))
        dt = duration / steps
        call set_exact(0d0, now)
        call create_solver(now%rho)
        allocate (p(n, n), source=0d0)
        iterations = 0

        ! The midpoint rule, whose pressure belongs to the middle of the step.
        do step = 0, steps - 1
            call advance(now, now, step * dt, dt / 2, p, half)
            call advance(now, half, (step + 0.5d0) * dt, dt, p, next)
            now = next
        end do
        call iccg_destroy(solver)
        call spk_matrix_destroy(matrix)

        ! The solver returns the p of zero mean, which the exact one has too.
        call set_exact(duration, answer)
        errors = [hypot(norm2(now%u - answer%u), norm2(now%v - answer%v)), &
            norm2(now%rho - answer%rho), norm2(p - exact_pressure(duration - dt / 2))] / n
        print '(i6, i8, i12, t35, 3es10.2)', n, 2 * steps, iterations, errors
    end subroutine

    ! Moves `from` on by dt, at the rates of change that the fluid `at` has at time t.
    subroutine advance(from, at, t, dt, p, to)
        type(fluid), intent(in) :: from, at
        real(dp), intent(in) :: t, dt
        real(dp), intent(inout) :: p(:, :)
        type(fluid), intent(out) :: to
        real(dp), allocatable :: shear(:, :)

        allocate (shear, source=ahead(at%u, 2) * ahead(at%v, 1))
        to%u = from%u + dt * ((viscosity * laplacian(at%u) + force(1, t)) / ahead(at%rho, 1) &
            - forward(behind(at%u, 1)**2, 1) - backward(shear, 2))
        to%v = from%v + dt * ((viscosity * laplacian(at%v) + force(2, t)) / ahead(at%rho, 2) &
            - forward(behind(at%v, 2)**2, 2) - backward(shear, 1))
        to%rho = from%rho - dt * divergence(at%u * ahead(at%rho, 1), at%v * ahead(at%rho, 2))

        call solve_pressure(at%rho, -divergence(to%u, to%v) / dt, p)
        to%u = to%u - dt * forward(p, 1) / ahead(at%rho, 1)
        to%v = to%v - dt * forward(p, 2) / ahead(at%rho, 2)
    end subroutine

    ! ---- The pressure: -div(grad p / rho) = b ----

    subroutine create_solver(rho)
        real(dp), intent(in) :: rho(:, :)
        real(dp), allocatable :: diagonal(:, :), faces(:, :, :)
        integer, allocatable :: cell(:, :)
        integer :: i

        allocate (cell, source=reshape([(i, i=1, n * n)], [n, n]))
        call assemble(rho, diagonal, faces)
        call need(spk_matrix_from_faces(n * n, size(faces, kind=c_int64_t), owner=[cell, cell], &
            neighbour=[cshift(cell, 1, 1), cshift(cell, 1, 2)], diag=diagonal, upper=faces, &
            flags=SPK_ONE_BASED, out=matrix))
        ! Any constant may be added to p. Declaring so removes the rounding error in b's sum.
        call need(iccg_create(matrix, iccg_options(null_constants=1, use_initial_guess=1), solver))
    end subroutine

    subroutine solve_pressure(rho, b, p)
        real(dp), intent(in) :: rho(:, :), b(:, :)
        real(dp), intent(inout) :: p(:, :) ! the last pressure is the guess
        real(dp), allocatable :: diagonal(:, :), faces(:, :, :)
        type(iccg_result) :: result

        call assemble(rho, diagonal, faces)
        call need(spk_matrix_set_dlu_values(matrix, diagonal, upper=faces))
        call need(iccg_refactor(solver))
        call need(iccg_run(solver, b, p, result=result))
        iterations = iterations + result%iterations
    end subroutine

    subroutine assemble(rho, diagonal, faces)
        real(dp), intent(in) :: rho(:, :)
        real(dp), allocatable, intent(out) :: diagonal(:, :), faces(:, :, :)
        faces = reshape(-1 / (h**2 * [ahead(rho, 1), ahead(rho, 2)]), [n, n, 2])
        diagonal = -2 * (behind(faces(:, :, 1), 1) + behind(faces(:, :, 2), 2))
    end subroutine

    subroutine need(status)
        integer, intent(in) :: status
        if (status /= SPK_OK) error stop spk_last_error()
    end subroutine

    ! ---- Means and differences, half a cell ahead or behind along an axis ----

    function ahead(f, axis)
        real(dp), intent(in) :: f(:, :)
        integer, intent(in) :: axis
        real(dp) :: ahead(n, n)
        ahead = (f + cshift(f, 1, axis)) / 2
    end function

    function behind(f, axis)
        real(dp), intent(in) :: f(:, :)
        integer, intent(in) :: axis
        real(dp) :: behind(n, n)
        behind = cshift(ahead(f, axis), -1, axis)
    end function

    function forward(f, axis)
        real(dp), intent(in) :: f(:, :)
        integer, intent(in) :: axis
        real(dp) :: forward(n, n)
        forward = (cshift(f, 1, axis) - f) / h
    end function

    function backward(f, axis)
        real(dp), intent(in) :: f(:, :)
        integer, intent(in) :: axis
        real(dp) :: backward(n, n)
        backward = cshift(forward(f, axis), -1, axis)
    end function

    function divergence(fx, fy)
        real(dp), intent(in) :: fx(:, :), fy(:, :)
        real(dp) :: divergence(n, n)
        divergence = backward(fx, 1) + backward(fy, 2)
    end function

    function laplacian(f)
        real(dp), intent(in) :: f(:, :)
        real(dp) :: laplacian(n, n)
        laplacian = divergence(forward(f, 1), forward(f, 2))
    end function

    ! ---- The answer, at the cells' centres (face 0) or on the faces along an axis ----

    ! x or y, measured from the drifting vortices.
    function position(axis, face, t)
        integer, intent(in) :: axis, face
        real(dp), intent(in) :: t
        real(dp) :: position(n, n)
        integer :: i
        position = spread(h * [(i, i=1, n)], 3 - axis, n) - drift(axis) * t
        if (face /= axis) position = position - h / 2
    end function

    function swirl(axis, t)
        integer, intent(in) :: axis
        real(dp), intent(in) :: t
        real(dp) :: swirl(n, n)
        swirl = merge(1, -1, axis == 1) * sin(position(axis, axis, t)) &
            * cos(position(3 - axis, axis, t))
    end function

    ! From 1 to 5, and constant on each streamline.
    function density(face, t)
        integer, intent(in) :: face
        real(dp), intent(in) :: t
        real(dp) :: density(n, n)
        density = 3 + 2 * sin(position(1, face, t)) * sin(position(2, face, t))
    end function

    function exact_pressure(t)
        real(dp), intent(in) :: t
        real(dp) :: exact_pressure(n, n)
        exact_pressure = (cos(2 * position(1, 0, t)) + cos(2 * position(2, 0, t))) / 4
    end function

    ! That pressure turns a fluid of density 1. The force turns the rest, and makes up for friction.
    function force(axis, t)
        integer, intent(in) :: axis
        real(dp), intent(in) :: t
        real(dp) :: force(n, n)
        force = (density(axis, t) - 1) * sin(2 * position(axis, axis, t)) / 2 &
            + 2 * viscosity * swirl(axis, t)
    end function

    subroutine set_exact(t, f)
        real(dp), intent(in) :: t
        type(fluid), intent(out) :: f
        f%u = drift(1) + swirl(1, t)
        f%v = drift(2) + swirl(2, t)
        f%rho = density(0, t)
    end subroutine

    integer function cells_a_side() result(side)
        character(32) :: word
        integer :: failed
        side = 48
        if (command_argument_count() == 0) return
        call get_command_argument(1, word)
        read (word, '(i32)', iostat=failed) side
        if (failed /= 0 .or. side < 32 .or. side > 4096) &
            error stop 'usage: flow [CELLS_A_SIDE, from 32 to 4096]'
    end function
end program
