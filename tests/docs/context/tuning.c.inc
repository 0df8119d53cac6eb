int expected_calls, expected_solves, expected_steps;
double *b;
spk_matrix *a;
iccg_solver *solver;
spk_gemm *plan;
spk_wave *w;
