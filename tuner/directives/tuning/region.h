/* A tuning region, as its directives give it. docs/tuning-directives.md is the manual. */
#ifndef SPKI_DIRECTIVES_REGION_H
#define SPKI_DIRECTIVES_REGION_H

#include "spkernels/region.h"
#include "tuner/directives/syntax/build.h"

enum { SPKI_LONGEST_NAME = 31 };

typedef enum {
    KIND_UNROLL,
    KIND_VARIABLE,
    KIND_SELECT,
    KIND_FUSION,
    KIND_FUSION_SPLIT,
    KIND_DEFINE
} spki_region_kind;

typedef enum { ALLOCATE_CPU, ALLOCATE_GPU, ALLOCATE_AUTO } spki_allocation;

/* What lies between two directives, each of which runs from its opening token past its break. */
typedef struct {
    spki_span start, end; /* NULL if there is no such part */
    const spki_token *name;
    spki_span estimate; /* may cross directive lines */
} spki_part;

typedef struct {
    const spki_token *name;
    int first, last, step; /* the step is zero until a `varied` clause is read */
} spki_varied;

/* An item of a `parameter` clause. */
typedef struct {
    const spki_token *name;
    bool written;
    int rank;
    spki_span *extents;
} spki_datum;

typedef struct {
    spk_moment moment;
    spki_region_kind kind;
    spki_allocation allocation;
    const char *name;
    spki_part whole, prepro, postpro;
    spki_span procedure; /* around it */
    bool holds_choices;  /* a select or variable region is nested in it */

    int sub_count, varied_count, datum_count, clause_count;
    spki_part *subs;
    spki_varied *varied;
    spki_datum *data;
    spki_span *clauses; /* the directives that leave nothing in the output */

    const spki_token *size; /* from `bp` */
    spki_span minimum, condition;
    const char *search; /* as a site's description has it, or NULL */
    bool trace, asks_rotation;
} spki_marked;

/* A call or an assignment, outside any clause. */
typedef struct {
    spki_span directive; /* or just the name, of a plain call */
    bool is_plain, is_call;
    const char *name; /* spelt as in the header */
    const char *rest; /* the arguments that count, or the value */
    const char *size; /* that OAT_BPset names */
} spki_command;

typedef struct {
    int region_count, command_count;
    spki_marked **regions; /* in the order in which they start */
    spki_command *commands;
    bool names_oat; /* outside directives */
} spki_markup;

spki_markup spki_read_markup(spki_source *source);

/* "install", "static" or "dynamic". */
const char *spki_moment_name(spk_moment moment);

/* Each takes what it knows from after a directive's opening token, and else returns false. A clause
 * belongs to `part`, which is the whole region or one of its sub regions. */
bool spki_read_clause(spki_cursor *cursor, spki_marked *region, spki_part *part);
bool spki_read_command(spki_cursor *cursor, spki_command *command);

/* The same for a statement of the program itself, which starts at the cursor. */
bool spki_read_plain_call(spki_cursor cursor, spki_command *command);

/* `regions` is what spk_site_expect() takes. */
void spki_write_commands(spki_source *source, const spki_markup *markup, const char *regions);

/* Refuses a region whose statements cannot run inside the code that is put around them. */
void spki_check_wrapping(spki_source *source, const spki_marked *region, spki_span span);

/* Whether a C statement put before the token would become the body of an if, an else or a loop. */
bool spki_follows_control(const spki_source *source, const spki_token *token);

/* The token after this one, or after the directive that it opens. */
static inline const spki_token *spki_step_over(const spki_token *token)
{
    if (token->kind >= TOKEN_OAT)
        while (token->kind != TOKEN_BREAK && token[1].kind != TOKEN_END)
            token++;
    return token + 1;
}

static inline spki_span spki_inside(const spki_part *part)
{
    return (spki_span){part->start.end, part->end.begin};
}

/* How often the span has the name, outside tuning directives that start within it. */
int spki_count_name(const spki_source *source, spki_span span, const char *name);

#endif
