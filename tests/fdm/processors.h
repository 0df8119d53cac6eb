/* The library starts no more threads than there are processors, which hides races on a small host.
 */
#ifndef SPKI_TESTS_FDM_PROCESSORS_H
#define SPKI_TESTS_FDM_PROCESSORS_H

/* Runs `test` while OpenMP seems to have `count` processors. */
void with_processors(int count, void test(void));

#endif
