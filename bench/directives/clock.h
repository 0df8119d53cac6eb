#ifndef BENCH_DIRECTIVES_CLOCK_H
#define BENCH_DIRECTIVES_CLOCK_H

/* Called ahead of each run. It returns 1, unknown to the compiler, which must therefore keep the
 * region's results. Fortran knows it as bench_lap. */
int bench_lap_(void);

#endif
