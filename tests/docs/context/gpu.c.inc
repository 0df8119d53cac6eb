int n, *row_ptr, *col;
double *val, *b, *x;
iccg_result result;
spk_status status;
