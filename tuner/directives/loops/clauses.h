/* The directives on a loop. Generated loops keep only OpenMP's, and without the clauses collapse,
 * nowait and aligned, on which no answer depends. */
#ifndef SPKI_DIRECTIVES_CLAUSES_H
#define SPKI_DIRECTIVES_CLAUSES_H

#include "tuner/directives/loops/nest.h"

/* Whether they say something that a changed loop could not keep. */
spki_obstacle spki_openmp_obstacle(const spki_nest *nest, const spki_scope *loop);

bool spki_openmp_has(spki_source *source, const spki_stmt *loop, const char *word);

/* Whether the clause `word` lists a name. With no word, any that shares data will do. */
bool spki_openmp_lists(spki_source *source, const spki_stmt *loop, const char *word,
                       const char *name);

/* Whether the variable is private to this loop or one around it, so that its last value is lost. */
bool spki_openmp_discards(const spki_nest *nest, const spki_scope *loop, const char *name);

/* How many loops they apply to, from this one in: 0 with no directive. */
int spki_openmp_reach(spki_source *source, const spki_stmt *loop);

/* Returns what takes a name's place in a list: names with commas between them, or "". */
typedef const char *spki_openmp_editor(const char *name, const void *context);

/* Gives a generated loop the directive of `model`. `edit` may be NULL. */
void spki_openmp_fit(const spki_nest *nest, const spki_scope *model, spki_stmt *loop,
                     spki_openmp_editor *edit, const void *context);

/* These follow spki_openmp_fit. The second lets the loop read a variable from just ahead of it. */
void spki_openmp_make_private(spki_source *source, spki_stmt *loop, const char *name);
void spki_openmp_pass_in(spki_source *source, spki_stmt *loop, const char *name);

#endif
