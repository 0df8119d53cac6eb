#ifndef BENCH_DIRECTIVES_CLOCK_H
#define BENCH_DIRECTIVES_CLOCK_H

/* Called ahead of each run. Fortran knows it as bench_lap. */
void bench_lap_(void);

#endif
