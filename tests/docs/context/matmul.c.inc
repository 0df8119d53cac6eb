enum { M = 2, N = 3, K = 4 };
int m, n, k, lda, ldb, ldc, p, q, count, elements;
double alpha, beta, *a, *b, *c, *d, *u, *v, **left, **right, **product;
