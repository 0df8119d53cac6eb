int n, *row_ptr, *col;
double *val, *x, *y;
void spmv(int, const int *, const int *, const double *, const double *, double *);
