! Solves -u'' = 1 on (0, 1) with u = 0 at both ends, each rank holding 50 points. The answer is
! u = x (1 - x) / 2.
!
!     mpifort -I/usr/local/include solve.f90 -lspkernels_mpi -lspkernels && mpirun -n 4 ./a.out
program solve
    use mpi_f08
    use spkernels_mpi
    implicit none
    integer, parameter :: rows = 50
    integer(c_int64_t) :: row_ptr(rows + 1), col(2 * rows), before
    real(c_double) :: val(2 * rows), b(rows), u(rows), h, x
    type(iccg_result) :: result
    integer :: level, rank, ranks, status, i

    call MPI_Init_thread(MPI_THREAD_FUNNELED, level)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    ! This rank's rows of the upper triangle, with global columns. The last ends at its diagonal.
    before = int(rank, c_int64_t) * rows
    do i = 1, rows
        row_ptr(i) = 2 * i - 1
        col(2 * i - 1:2 * i) = before + [i, i + 1]
        val(2 * i - 1:2 * i) = [2, -1]
    end do
    row_ptr(rows + 1) = merge(2 * rows, 2 * rows + 1, rank == ranks - 1)
    h = 1 / (real(ranks, c_double) * rows + 1)
    b = h * h

    status = iccg_mpi_solve(MPI_COMM_WORLD%mpi_val, rows, row_ptr, col, val, b, u, result=result)
    call MPI_Finalize()
    if (status /= SPK_OK) error stop spk_last_error()
    if (rank == 0) print '(i0, a, i0, a, es7.1)', result%iterations, ' iterations on ', ranks, &
        ' ranks, residual ', result%residual
    x = (before + 1) * h
    if (abs(u(1) - x * (1 - x) / 2) > 1d-6) error stop 'wrong answer'
end program
