int n, steps, *row_ptr, *col;
double *val, *b, *x;
spk_matrix *a;
iccg_options options;
iccg_result result;
iccg_solver *solver;
