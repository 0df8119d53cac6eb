int rows, cols, expected_calls, *row_ptr, *col;
double alpha, beta, *val, *x, *y;
