/* The lines that say where a nest may be split, and what is then repeated. */
#ifndef SPKI_DIRECTIVES_MARKS_H
#define SPKI_DIRECTIVES_MARKS_H

#include "tuner/directives/loops/nest.h"

typedef enum { MARK_NONE, MARK_SPLIT, MARK_COPY_START, MARK_COPY_END, MARK_COPY_INSERT } spki_mark;

spki_mark spki_mark_of(spki_source *source, const spki_stmt *stmt);

/* Reports marks that are ill-formed or out of place. */
void spki_check_marks(const spki_nest *nest);

/* Whether an event is a SplitPoint that asks for a split of this loop. */
bool spki_splits(const spki_nest *nest, const spki_event *event, const spki_scope *loop);

/* Whether the statements to be copied would compute something else when repeated. */
spki_obstacle spki_copy_obstacle(const spki_nest *nest);

/* With the copies inserted; and with no marks. */
spki_body spki_with_copies(spki_source *source, spki_body body);
spki_body spki_without_marks(spki_source *source, spki_body body);

#endif
