integer :: n, status, row_ptr(3), col(4), m, k, i, j, lda, ldb, ldc
double precision :: val(4), b(2), x(2), a(2, 2), c(2, 2, 2)
procedure(iccg_monitor), bind(C) :: progress
