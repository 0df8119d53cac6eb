/* A captured call, as its directives describe it. */
#ifndef SPKI_DIRECTIVES_KERNEL_H
#define SPKI_DIRECTIVES_KERNEL_H

#include "spkernels/capture.h"
#include "tuner/directives/profiling/launch.h"
#include "tuner/directives/profiling/places.h"
#include "tuner/directives/syntax/names.h"
#include "tuner/directives/translate.h"

/* One thing that the capture holds. */
typedef struct {
    spki_span text; /* its name, such as x or a->val; or a value */
    const char *name, *type;
    const char *length; /* NULL for a scalar */
    spki_span length_text;
    spk_access access;
    bool is_value, is_integer;
    const char *stand_in;      /* a variable, if the call's own statement declares the item */
    const spki_token *in_call; /* where a whole call has this value */
    spki_name declared;        /* all zero, unless the text is one name */
    bool is_global;
    const char *local; /* its name in the driver */
} spki_item;

typedef struct {
    spki_source *source;
    const spki_token *begin, *end;
    const char *name, *file;
    int call;
    spki_item *items;
    int count;
    spki_span *passed; /* the args, in order */
    int passed_count;
    spki_span kernel; /* of a launch, only the arguments are kept, with their parentheses */

    /* These come from the statement that makes the call. */
    spki_span statement;
    bool declares, is_bare, is_launch;
    spki_launch_statement launch;
    const spki_token *function;
    spki_span assignment; /* "s =", if the result goes to an item */
    spki_span *actual;    /* the call's own text for each that is passed */
} spki_kernel;

/* Reads a variable, args, kernel or call directive. */
void spki_read_kernel_part(spki_kernel *k, spki_cursor *cursor);

/* Adds an item, unless there is one of that name. Returns the one that stays. */
spki_item *spki_add_item(spki_kernel *k, spki_item item);

static inline int spki_length_of(spki_span span)
{
    return (int)(span.end - span.begin);
}

bool spki_starts_with(const spki_token *at, const spki_token *end, spki_span text);

/* The item whose text starts at this token and is the longest, or NULL. */
spki_item *spki_item_at(const spki_kernel *k, const spki_token *at, const spki_token *end);

/* Finds the statement, and adds the scalars that it and the lengths need. */
void spki_find_call(spki_kernel *k);

/* In the program's names or, given `used`, in the driver's. That has a flag for each item. */
const char *spki_call_text(const spki_kernel *k, bool used[]);
const char *spki_driver_text(const spki_kernel *k, spki_span span, bool used[]);

/* Whether the region launches the kernel. If so, that is the statement. */
bool spki_find_launch(spki_kernel *k, spki_span region);

/* Drops the items that neither the launch's arguments nor their lengths name. */
void spki_keep_launch_items(spki_kernel *k);

/* The launch, up to its arguments. */
const char *spki_launch_head(const spki_kernel *k, bool in_driver);

/* An array's length, with the arrays in it read from the device. `launch` names an spk_launch. */
const char *spki_remote_length(const spki_kernel *k, const spki_item *array, const char *launch);

const char *spki_capture_inclusion(const spki_kernel *k);

/* A line of a list of spk_argument. */
void spki_emit_argument(spki_code *code, const spki_item *item, const char *count,
                        const char *data);

spki_driver spki_write_driver(const spki_kernel *k, const char *output);

#endif
