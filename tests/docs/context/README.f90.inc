integer :: n, status, row_ptr(3), col(4)
double precision :: val(4), b(2), x(2)
