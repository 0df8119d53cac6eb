! Calls every procedure of the Fortran module, so that each argument is seen to reach C intact.
module fortran_tests
    use spkernels
    implicit none (type, external)

    ! A is the tridiagonal (-1, 2, -1), and A solution = rhs.
    integer, parameter :: n = 3, row_ptr(4) = [1, 3, 6, 8], col(7) = [1, 2, 1, 2, 3, 2, 3]
    real(c_double), parameter :: val(7) = [2, -1, -1, 2, -1, -1, 2], diag(n) = 2, off(2) = -1
    real(c_double), parameter :: solution(n) = [1, 2, 3], rhs(n) = [0, 0, 4]
    integer, parameter :: mirrored = ior(SPK_ONE_BASED, SPK_SYMMETRIC)

    type :: observations
        integer :: calls = 0, stop_at = -1
        real(c_double) :: last = -1
    end type

    integer :: failures = 0

contains

    subroutine check(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        print '(4a)', 'failed: ', what, '. Last error: ', spk_last_error()
        failures = failures + 1
    end subroutine

    subroutine ok(status, what)
        integer, intent(in) :: status
        character(*), intent(in) :: what
        call check(status == SPK_OK, what)
    end subroutine

    logical function near(x, y)
        real(c_double), intent(in) :: x(:), y(:)
        near = all(abs(x - y) < 1d-6)
    end function

    type(spk_matrix) function sample() result(a)
        call ok(spk_matrix_from_crs(n, n, row_ptr, col, val, a), 'from_crs')
    end function

    ! Checks that `a` is A times `scale`, and destroys it.
    subroutine check_matrix(a, scale, what)
        type(spk_matrix), intent(in) :: a
        integer, intent(in) :: scale
        character(*), intent(in) :: what
        real(c_double) :: y(n)
        y = 1
        call ok(spk_spmv(a, 2d0, solution, 3d0, y), what)
        call check(near(y, 2 * scale * rhs + 3), what)
        call spk_matrix_destroy(a)
    end subroutine

    integer(c_int) function observe(data, column, iteration, residual) bind(C)
        type(c_ptr), value :: data
        integer(c_int), value :: column, iteration
        real(c_double), value :: residual
        type(observations), pointer :: seen
        call c_f_pointer(data, seen)
        call check(column == 0 .and. iteration == seen%calls, 'monitor arguments')
        seen%calls = seen%calls + 1
        seen%last = residual
        observe = merge(1, 0, iteration == seen%stop_at)
    end function

    subroutine test_solve_with_sections()
        real(c_double) :: table(2, n)
        type(iccg_result) :: result
        table(1, :) = rhs
        call ok(iccg_solve(n, row_ptr, col, val, table(1, :), table(2, :)), 'solve')
        call check(near(table(2, :), solution) .and. near(table(1, :), rhs), 'sections')
        call ok(iccg_solve(n, row_ptr, col, val, rhs, table(2, :), &
            iccg_options(use_initial_guess=1, rtol=1d-6), result), 'warm start')
        call check(result%iterations == 0, 'the guess in a section is read')
        call check(iccg_solve(-1, row_ptr, col, val, rhs, table(2, :), result=result) &
            == SPK_INVALID_ARGUMENT, 'negative size')
        call check(result%status == SPK_INVALID_ARGUMENT .and. near(table(2, :), solution), &
            'an error leaves x')
    end subroutine

    subroutine test_monitor()
        type(observations), target :: seen
        real(c_double), target :: history(20)
        real(c_double) :: x(n)
        type(iccg_options) :: options
        type(iccg_result) :: result
        options = iccg_options(factor=ICCG_FACTOR_JACOBI, history=c_loc(history), history_length=20)
        call iccg_options_set_monitor(options, observe, c_loc(seen))
        call ok(iccg_solve(n, row_ptr, col, val, rhs, x, options, result), 'monitored solve')
        call check(seen%calls == result%iterations + 1, 'monitor calls')
        call check(near([history(1), history(seen%calls)], [1d0, seen%last]), 'history')
        seen = observations(stop_at=1)
        call check(iccg_solve(n, row_ptr, col, val, rhs, x, options, result) == SPK_STOPPED, 'stop')
        call check(result%stop == ICCG_STOP_MONITOR .and. result%iterations == 1, 'why it stopped')
    end subroutine

    subroutine test_solver()
        type(spk_matrix) :: a
        type(iccg_solver) :: solver
        type(iccg_result) :: plan, results(2)
        real(c_double) :: x(n), b(n + 1, 2), columns(n + 2, 2)
        a = sample()
        call ok(iccg_create(a, iccg_options(ordering=ICCG_ORDER_NATURAL, factor=ICCG_FACTOR_IC0), &
            solver), 'create')
        call ok(iccg_get_plan(solver, plan), 'get_plan')
        call check(plan%ordering == ICCG_ORDER_NATURAL .and. plan%factor == ICCG_FACTOR_IC0, 'plan')
        call ok(iccg_precondition(solver, rhs, x), 'precondition')
        call check(all(abs(x - solution) < 1d-5), 'IC(0) of a tridiagonal matrix is exact')
        call ok(spk_matrix_set_values(a, 2 * val), 'set_values')
        call ok(iccg_tune(solver, expected_solves=2), 'iccg_tune')
        call ok(iccg_keep_factor(solver), 'keep_factor')
        call ok(iccg_run(solver, rhs, x), 'run')
        call check(near(2 * x, solution), 'new values')
        call ok(iccg_refactor(solver), 'refactor')
        b(:n, :) = reshape([2 * rhs, -4 * rhs], [n, 2])
        call ok(iccg_run_many(solver, 2, b, n + 1, columns, n + 2, results=results), 'run_many')
        call check(near([columns(:n, :)], [solution, -2 * solution]), 'columns')
        call check(all(results%stop == ICCG_STOP_RTOL), 'results')
        call iccg_destroy(solver)
        call check_matrix(a, 2, 'after the solver')
    end subroutine

    subroutine test_constructors()
        type(spk_matrix) :: a
        call ok(spk_matrix_from_symmetric_crs(n, row_ptr, col, val, a), 'symmetric_crs')
        call check_matrix(a, 1, 'symmetric_crs')
        call ok(spk_matrix_from_crs64(3_c_int64_t, 3_c_int64_t, int(row_ptr, c_int64_t), &
            int(col, c_int64_t), val, SPK_ONE_BASED, a), 'crs64')
        call check_matrix(a, 1, 'crs64')
        call ok(spk_matrix_from_coo(n, n, 7_c_int64_t, [1, 1, 2, 2, 2, 3, 3], col, val, &
            SPK_ONE_BASED, a), 'coo')
        call check_matrix(a, 1, 'coo')
        call ok(spk_matrix_from_ell(n, n, 2, reshape([1, 2, 3, 2, 3, 0], [n, 2]), &
            reshape([diag, off, 0d0], [n, 2]), ior(mirrored, SPK_COLUMN_MAJOR), a), 'ell')
        call check_matrix(a, 1, 'ell')
        call ok(spk_matrix_from_dlu(n, diag, [1, 1, 2, 3], [1, 2], off, flags=mirrored, out=a), &
            'dlu')
        call check_matrix(a, 1, 'dlu')
        call ok(spk_matrix_from_faces(n, 2_c_int64_t, [1, 2], [2, 3], diag, upper=off, &
            flags=SPK_ONE_BASED, out=a), 'faces')
        call ok(spk_matrix_set_dlu_values(a, 3 * diag, upper=3 * off), 'set_dlu_values')
        call check_matrix(a, 3, 'faces')
        call ok(spk_matrix_from_bcrs3(1, 1, [1, 2], [1], &
            real([2, -1, 0, -1, 2, -1, 0, -1, 2], c_double), SPK_ONE_BASED, a), 'bcrs3')
        call check_matrix(a, 1, 'bcrs3')
    end subroutine

    subroutine test_queries()
        type(spk_matrix) :: a
        type(spk_matrix_info) :: info
        type(spk_spmv_plan) :: plan
        integer :: columns(7)
        a = sample()
        call ok(spk_matrix_get_info(a, info), 'get_info')
        call check(info%rows == n .and. info%cols == n .and. info%entries == 7, 'info')
        call ok(spk_matrix_get_crs(a, col=columns), 'get_crs')
        call check(all(columns == col - 1), 'columns')
        call ok(spk_matrix_set_threads(a, 1), 'set_threads')
        call ok(spk_matrix_tune(a, 2), 'matrix_tune')
        call ok(spk_matrix_set_variant(a, 'crs     '), 'set_variant')
        call ok(spk_spmv_prepare(a), 'prepare')
        call ok(spk_spmv_prepare(a, plan), 'prepare with a plan')
        call check(plan%variant == 'crs' .and. plan%threads == 1, 'spmv plan')
        call check_matrix(a, 1, 'a named variant')
    end subroutine

    subroutine test_strings()
        character(40) :: table = 'ordering', name = 'cmrcm'
        type(iccg_options) :: options
        call ok(iccg_options_choose(options, table, name), 'blank-padded names')
        call ok(iccg_options_choose(options, 'factor', 'dic' // c_null_char), 'a C string')
        call check(options%ordering == ICCG_ORDER_CMRCM .and. options%factor == ICCG_FACTOR_DIC, &
            'chosen')
        call check(iccg_options_choose(options, table, 'two words ') /= SPK_OK, 'unknown name')
        call check(index(spk_last_error(), 'two words') > 0, 'last error')
        call check(iccg_options_choose(options, '', ' ') /= SPK_OK, 'empty names')
        call check(spk_status_name(SPK_STAGNATED) // '|' == 'stagnated|', 'status name')
        call check(spk_variant_name(table, ICCG_ORDER_CMRCM - 1) == name, 'variant name')
        call check(len(spk_variant_table(0)) > 0 .and. len(spk_variant_table(999)) == 0, 'tables')
        call check(index(spk_version(), '.') > 1, 'version')
    end subroutine

    subroutine test_files()
        character(4096) :: path
        type(spk_matrix) :: a
        real(c_double), pointer :: values(:, :)
        integer :: rows, cols, unit
        call get_command_argument(0, path)
        path = trim(path) // '.mtx'
        a = sample()
        call ok(spk_matrix_write(path, a, SPK_SYMMETRIC), 'matrix_write')
        call spk_matrix_destroy(a)
        call ok(spk_matrix_read(path, a), 'matrix_read')
        call check_matrix(a, 1, 'a matrix from a file')
        call ok(spk_array_write(path, n, 2, [solution, rhs]), 'array_write')
        call ok(spk_array_read(path, rows, cols, values), 'array_read')
        call check(all([rows, cols, shape(values)] == [n, 2, n, 2]), 'shape')
        call check(near(values(:, 2), rhs), 'an array from a file')
        call spk_array_free(values)
        open (newunit=unit, file=path)
        close (unit, status='delete')
        call check(spk_array_read(path, rows, cols, values) == SPK_IO_ERROR, 'a missing file')
        call check(.not. associated(values), 'no array after an error')
    end subroutine
end module

program test_fortran
    use fortran_tests
    implicit none
    call test_solve_with_sections()
    call test_monitor()
    call test_solver()
    call test_constructors()
    call test_queries()
    call test_strings()
    call test_files()
    if (failures > 0) error stop 'Fortran: failed'
    print '(a)', 'Fortran: passed'
end program
