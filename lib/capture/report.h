/* What a driver prints: text, or members of an open JSON object, each followed by a comma. */
#ifndef SPKI_CAPTURE_REPORT_H
#define SPKI_CAPTURE_REPORT_H

#include "lib/capture/replay.h"

void spki_report_call(const spki_captured *c, bool json);
void spki_report_replay(const spki_captured *c, const spki_replay *replay, bool json);

/* As text, the start of a line. */
void spki_report_shape(const spk_launch *launch, bool json);

/* The rest of that line, for one shape of several. */
void spki_report_line(const spki_captured *c, const spki_replay *replay);

/* The last members of a JSON object, and its brace. */
void spki_report_status(spk_status status);

#endif
