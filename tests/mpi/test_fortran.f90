! The module with integer communicators, and handles before, without and after MPI's threads.
program test_fortran
    use mpi
    use spkernels_mpi
    implicit none (type, external)
    integer, parameter :: nx = 16, ny = 14, nz = 50
    type(spk_wave_block) :: block
    type(spk_matrix) :: a
    type(spk_wave) :: w
    character(4096) :: path
    integer :: rank, ranks, reversed, error

    call check(spk_mpi_wave_divide(MPI_COMM_WORLD, nx, ny, nz, block=block) /= SPK_OK, 'too early')
    call check(index(spk_last_error(), 'not running') > 0, 'the reason')
    call get_command_argument(0, path)
    path = trim(path) // '.scratch'
    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
    call MPI_Comm_rank(reversed, rank, error)
    call MPI_Comm_size(reversed, ranks, error)
    call test_product()
    call test_region_and_profile()
    call test_wave()
    call MPI_Comm_free(reversed, error)
    call MPI_Finalize(error)
    call spk_matrix_destroy(a)
    call spk_wave_destroy(w)
    if (rank == 0) print '(a)', 'Fortran across ranks: passed'

contains

    include '../interfaces/checks.inc'

    ! Each rank's one row picks the next rank's element.
    subroutine test_product()
        integer(c_int64_t) :: row_ptr(2) = [1, 2], col(1)
        real(c_double) :: y(1)
        col = mod(rank + 1, ranks) + 1
        call check(spk_mpi_matrix_from_crs(MPI_COMM_NULL, 1, row_ptr, col, [3d0], SPK_ONE_BASED, &
            a) == SPK_INVALID_ARGUMENT, 'no communicator')
        call ok(spk_mpi_matrix_from_crs(reversed, 1, row_ptr, col, [3d0], SPK_ONE_BASED, a))
        call ok(spk_spmv(a, 1d0, [rank + 1d0], 0d0, y))
        call check(nint(y(1)) == 3 * col(1), 'the product')
    end subroutine

    subroutine test_region_and_profile()
        type(spk_region) :: region
        type(spk_mpi_figure) :: calls
        integer :: i
        call ok(spk_region_create('shared', SPK_MOMENT_DYNAMIC, out=region))
        call ok(spk_region_add_range(region, 'block', 8, 16, 8))
        call ok(spk_mpi_region_share(reversed, region))
        call spk_region_destroy(region)
        call ok(spk_profile_start())
        do i = 0, rank
            call ok(spk_profile_begin('loop'))
            call ok(spk_profile_end('loop'))
        end do
        call ok(spk_mpi_profile_get(reversed, 'loop  ', 'calls ', calls))
        call check(all([nint(calls%most), calls%ranks] == ranks), 'calls')
        call ok(spk_mpi_profile_write(reversed, path, SPK_PROFILE_CSV, 'loop '))
        call check(size_before_deleting() > 0, 'the profile')
        call check(spk_mpi_profile_write(reversed, trim(path) // '/x') == SPK_IO_ERROR, 'no folder')
        call ok(spk_mpi_profile_finish(reversed))
    end subroutine

    subroutine test_wave()
        real(c_float), dimension(:, :, :), allocatable, target :: density, modulus, vx
        type(spk_wave_model) :: model
        type(spk_wave_info) :: info
        real(c_float) :: limit
        integer :: level

        call ok(spk_mpi_wave_divide(reversed, nx, ny, nz, [1, 1, 0], block))
        call check(all(block%grid == [nx, ny, nz]) .and. block%size(2) == ny, 'the block')
        allocate (density(nx, ny, block%size(3)), source=2000.0)
        allocate (modulus, source=1e6 * density)
        allocate (vx, mold=density)
        model = spk_wave_model(nx, ny, nz, dx=10, dy=20, dz=30, density=c_loc(density), &
            lambda=c_loc(modulus), mu=c_loc(modulus), threads=2)
        call ok(spk_mpi_wave_stable_dt(reversed, model, block, limit))
        model%dt = limit / 2
        call ok(spk_mpi_wave_create(reversed, model, block, w))
        call ok(spk_wave_get_info(w, info))
        call MPI_Query_thread(level, error)
        call check(level > MPI_THREAD_SINGLE .or. info%threads == 1, 'one thread')
        call ok(spk_wave_set(w, SPK_VX, density))
        call ok(spk_mpi_wave_get_at_nodes(w, SPK_VX, vx))
        call check(all(abs(vx - density) < 1e-3), 'a uniform velocity')
        call test_file(vx + rank)
    end subroutine

    subroutine test_file(cells)
        real(c_float), intent(in) :: cells(:, :, :)
        real(c_float), allocatable :: again(:, :, :)
        allocate (again, mold=cells)
        call ok(spk_mpi_write_block(reversed, block, path, 8_c_int64_t, 4, cells))
        call ok(spk_mpi_read_block(reversed, block, path, 8_c_int64_t, 4, again))
        call check(all(nint(again) == nint(cells)), 'the file')
        call check(size_before_deleting() == 8 + 4 * nx * ny * nz, 'its size')
    end subroutine

    integer function size_before_deleting() result(bytes)
        integer :: unit
        inquire (file=path, size=bytes)
        call MPI_Barrier(reversed, error)
        if (rank == 0) then
            open (newunit=unit, file=path, access='stream', status='old')
            close (unit, status='delete')
        end if
        call MPI_Barrier(reversed, error)
    end function
end program
