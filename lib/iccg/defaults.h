/* The plan of an untuned build, from cheap features of the matrix. */
#ifndef SPKI_ICCG_DEFAULTS_H
#define SPKI_ICCG_DEFAULTS_H

#include "lib/iccg/plan.h"

/* The parts for passes over a matrix of this many entries, and for its plan by default. */
int spki_parts_for_solver(int64_t entries, const iccg_options *options);

/* The class of problem that tuning records are filed under. */
const char *spki_shape_of(const spki_survey *survey);

/* Settles what is still automatic in plan->chosen, and the plan's patience. */
void spki_fill_in_defaults(const spki_problem *problem, spki_plan *plan);

bool spki_allows_eisenstat(const spki_plan *plan);

/* Whether the options ask for nothing that the back end for diagonal scaling alone lacks. */
bool spki_suits_jacobi(const iccg_options *options);

#endif
