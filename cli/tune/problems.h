/* The problems that `spk tune` is asked to tune. */
#ifndef SPK_CLI_TUNE_PROBLEMS_H
#define SPK_CLI_TUNE_PROBLEMS_H

#include "cli/command.h"
#include "tuner/family.h"

enum { MOST_PROBLEMS = 64 };

typedef struct {
    const char *text; /* the sides, or the matrix's path */
    const spki_family *family;
    spki_sample sample;
    bool has_file;
} own_problem;

/* These add to the list. */
extern const flag problem_flags[];
spk_status add_matrix(const char *path, bool with_solver);

const own_problem *list_problems(int *count);

#endif
