/* CUDA's launch statement: kernel<<<grid, block, shared, stream>>>(arguments); */
#ifndef SPKI_DIRECTIVES_LAUNCH_H
#define SPKI_DIRECTIVES_LAUNCH_H

#include "tuner/directives/text/cursor.h"

enum { LAUNCH_GRID, LAUNCH_BLOCK, LAUNCH_SHARED, LAUNCH_STREAM, LAUNCH_SETTINGS };

typedef struct {
    spki_span kernel;                   /* with its scope and its template's arguments */
    spki_span configuration;            /* all that is between <<< and >>> */
    spki_span setting[LAUNCH_SETTINGS]; /* its parts; one that is left out is empty */
    spki_span arguments;                /* without the parentheses */
    const spki_token *last;             /* the semicolon */
} spki_launch_statement;

/* False if the statement that starts at `first` is anything but one launch with no directive
 * inside. Labels and the heads of ifs and loops are not passed over. */
bool spki_read_launch(const spki_token *first, spki_launch_statement *launch);

#endif
