spk_matrix *a;
double *x, *y;
