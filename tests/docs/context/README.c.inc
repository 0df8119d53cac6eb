int n, *row_ptr, *col;
double *val, *b, *x;
