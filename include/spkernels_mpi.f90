! libspkernels_mpi for Fortran 2018. spkernels/mpi.h documents each name.
!
! A communicator is an integer, as in mpif.h and the module mpi; with mpi_f08, pass comm%mpi_val.
! So this file needs no MPI module, and like spkernels.f90 it needs no Fortran runtime.
module spkernels_mpi
    use spkernels
    implicit none (type, external)
    private :: length_of

    type, bind(C) :: spk_wave_block
        integer(c_int) :: grid(3) = 0, ranks(3) = 0, first(3) = 0, size(3) = 0
    end type

    type, bind(C) :: spk_mpi_figure
        real(c_double) :: least = 0, mean = 0, most = 0
        integer(c_int) :: ranks = 0
        integer(c_int64_t) :: reserved(2) = 0
    end type

    interface
        integer(c_int) function spk_mpi_matrix_from_crs(comm, rows, row_ptr, col, val, flags, &
                out) bind(C, name='spk_mpi_matrix_from_crs_f')
            import
            integer(c_int), value :: comm, rows, flags
            integer(c_int64_t), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*)
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function iccg_mpi_solve(comm, rows, row_ptr, col, val, b, x, options, &
                result) bind(C, name='iccg_mpi_solve_f')
            import
            integer(c_int), value :: comm, rows
            integer(c_int64_t), intent(in) :: row_ptr(*), col(*)
            real(c_double), intent(in) :: val(*), b(*)
            real(c_double), intent(inout) :: x(*)
            type(iccg_options), intent(in), optional :: options
            type(iccg_result), intent(out), optional :: result
        end function

        integer(c_int) function spk_mpi_region_share(comm, region) &
                bind(C, name='spk_mpi_region_share_f')
            import
            integer(c_int), value :: comm
            type(spk_region), value :: region
        end function

        integer(c_int) function spk_mpi_profile_finish(comm) &
                bind(C, name='spk_mpi_profile_finish_f')
            import
            integer(c_int), value :: comm
        end function

        integer(c_int) function spki_get_figure(comm, region, region_length, metric, &
                metric_length, figure) bind(C, name='spk_mpi_profile_get_f')
            import
            integer(c_int), value :: comm, region_length, metric_length
            character(kind=c_char), intent(in) :: region(*), metric(*)
            type(spk_mpi_figure), intent(out) :: figure
        end function

        integer(c_int) function spki_write_figures(comm, path, path_length, format, region, &
                region_length) bind(C, name='spk_mpi_profile_write_f')
            import
            integer(c_int), value :: comm, path_length, region_length
            character(kind=c_char), intent(in), optional :: path(*), region(*)
            integer(c_int), intent(in), optional :: format
        end function

        integer(c_int) function spki_read_rows(comm, path, path_length, rows, out) &
                bind(C, name='spk_mpi_matrix_read_f')
            import
            integer(c_int), value :: comm, path_length
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int), intent(out) :: rows
            type(spk_matrix), intent(out) :: out
        end function

        integer(c_int) function spki_read_vectors(comm, path, path_length, rows, cols, values) &
                bind(C, name='spk_mpi_array_read_f')
            import
            integer(c_int), value :: comm, path_length, rows
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int), intent(out) :: cols
            type(c_ptr), intent(out) :: values
        end function

        integer(c_int) function spki_write_vectors(comm, path, path_length, rows, cols, values) &
                bind(C, name='spk_mpi_array_write_f')
            import
            integer(c_int), value :: comm, path_length, rows, cols
            character(kind=c_char), intent(in) :: path(*)
            real(c_double), intent(in) :: values(*)
        end function

        integer(c_int) function spk_mpi_wave_divide(comm, nx, ny, nz, ranks, block) &
                bind(C, name='spk_mpi_wave_divide_f')
            import
            integer(c_int), value :: comm, nx, ny, nz
            integer(c_int), intent(in), optional :: ranks(3)
            type(spk_wave_block), intent(out) :: block
        end function

        integer(c_int) function spk_mpi_wave_create(comm, model, block, out) &
                bind(C, name='spk_mpi_wave_create_f')
            import
            integer(c_int), value :: comm
            type(spk_wave_model), intent(in) :: model
            type(spk_wave_block), intent(in) :: block
            type(spk_wave), intent(out) :: out
        end function

        integer(c_int) function spk_mpi_wave_stable_dt(comm, model, block, dt) &
                bind(C, name='spk_mpi_wave_stable_dt_f')
            import
            integer(c_int), value :: comm
            type(spk_wave_model), intent(in) :: model
            type(spk_wave_block), intent(in) :: block
            real(c_float), intent(out) :: dt
        end function

        integer(c_int) function spk_mpi_wave_get_at_nodes(w, field, values) bind(C)
            import
            type(spk_wave), value :: w
            integer(c_int), value :: field
            real(c_float), intent(out) :: values(*)
        end function

        integer(c_int) function spki_move_block(comm, block, path, length, offset, cell_bytes, &
                cells, writing) bind(C, name='spk_mpi_move_block_f')
            import
            integer(c_int), value :: comm, length, cell_bytes, writing
            type(spk_wave_block), intent(in) :: block
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), value :: offset
            type(*) :: cells(*)
        end function
    end interface

contains

    pure integer function length_of(text)
        character(*), intent(in), optional :: text
        length_of = 0
        if (present(text)) length_of = len(text)
    end function

    integer(c_int) function spk_mpi_matrix_read(comm, path, rows, out) result(status)
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: rows
        type(spk_matrix), intent(out) :: out
        status = spki_read_rows(comm, path, len(path), rows, out)
    end function

    integer(c_int) function spk_mpi_array_read(comm, path, rows, cols, values) result(status)
        integer(c_int), intent(in) :: comm, rows
        character(*), intent(in) :: path
        integer(c_int), intent(out) :: cols
        real(c_double), pointer, intent(out) :: values(:, :)
        type(c_ptr) :: address
        status = spki_read_vectors(comm, path, len(path), rows, cols, address)
        nullify (values)
        if (status == SPK_OK) call c_f_pointer(address, values, [rows, cols])
    end function

    integer(c_int) function spk_mpi_array_write(comm, path, rows, cols, values) result(status)
        integer(c_int), intent(in) :: comm, rows, cols
        character(*), intent(in) :: path
        real(c_double), intent(in) :: values(*)
        status = spki_write_vectors(comm, path, len(path), rows, cols, values)
    end function

    integer(c_int) function spk_mpi_profile_get(comm, region, metric, figure) result(status)
        integer(c_int), intent(in) :: comm
        character(*), intent(in) :: region, metric
        type(spk_mpi_figure), intent(out) :: figure
        status = spki_get_figure(comm, region, len(region), metric, len(metric), figure)
    end function

    integer(c_int) function spk_mpi_profile_write(comm, path, format, region) result(status)
        integer(c_int), intent(in) :: comm
        character(*), intent(in), optional :: path, region
        integer(c_int), intent(in), optional :: format
        status = spki_write_figures(comm, path, length_of(path), format, region, length_of(region))
    end function

    integer(c_int) function spk_mpi_write_block(comm, block, path, offset, cell_bytes, cells) &
            result(status)
        integer(c_int), intent(in) :: comm, cell_bytes
        type(spk_wave_block), intent(in) :: block
        character(*), intent(in) :: path
        integer(c_int64_t), intent(in) :: offset
        type(*), intent(in) :: cells(*)
        status = spki_move_block(comm, block, path, len(path), offset, cell_bytes, cells, 1)
    end function

    integer(c_int) function spk_mpi_read_block(comm, block, path, offset, cell_bytes, cells) &
            result(status)
        integer(c_int), intent(in) :: comm, cell_bytes
        type(spk_wave_block), intent(in) :: block
        character(*), intent(in) :: path
        integer(c_int64_t), intent(in) :: offset
        type(*), intent(inout) :: cells(*)
        status = spki_move_block(comm, block, path, len(path), offset, cell_bytes, cells, 0)
    end function
end module
