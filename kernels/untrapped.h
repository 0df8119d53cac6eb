/* For a source whose arithmetic all runs inside a task, where traps are off. Clang vectorises no
 * loop for which it must allow that an operation may trap. */
#ifndef SPKI_KERNELS_UNTRAPPED_H
#define SPKI_KERNELS_UNTRAPPED_H

#ifdef __clang__
#pragma clang fp exceptions(ignore)
#endif

#endif
