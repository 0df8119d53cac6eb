#include "tests/fdm/processors.h"

static int pretended;

/* The linker's --wrap option sends the library's question here. */
int real_processors(void) __asm__("__real_omp_get_num_procs");
int seeming_processors(void) __asm__("__wrap_omp_get_num_procs");

int seeming_processors(void)
{
    return pretended ? pretended : real_processors();
}

void with_processors(int count, void test(void))
{
    pretended = count;
    test();
    pretended = 0;
}
