/* Points in metres, spread over the cells around them. Sources and receivers share the weights, so
 * exchanging the two leaves a seismogram as it was. */
#ifndef SPKI_FDM_WAVE_TAPS_H
#define SPKI_FDM_WAVE_TAPS_H

#include "lib/fdm/wave_medium.h"

/* Along the caller's axes, so that turning a medium changes the order of no sum. */
typedef struct {
    int64_t row; /* j + ny k */
    int32_t i, field, owner;
    float weight;
} spki_tap;

/* Zeroed, it is empty; release `all` with free(). */
typedef struct {
    spki_tap *all;
    int64_t count, room;
    bool sorted;
} spki_taps;

enum { SPKI_TAPS_PER_POINT = 64 };

/* `what` names the point in the message. */
spk_status spki_check_point(const spki_medium *m, const char *what, const double point[3]);

/* Fills in all but the owner, and returns how many. Weights of zero are left out, and so are cells
 * that the medium lacks. `leads`, unless NULL, tells whether the first of all is in the block. */
int spki_spread_point(const spki_medium *m, int field, const double point[3],
                      spki_tap taps[SPKI_TAPS_PER_POINT], bool *leads);

/* Whether the tap lies in a box of the medium's cells. */
bool spki_tap_is_in(const spki_medium *m, const spki_tap *tap, const spki_box *cells);

/* The tap's cell in a component that spki_field_row() or one like it finds. */
typedef spki_strand spki_row_finder(const spki_medium *m, int component, int64_t j, int64_t k);
float *spki_under_tap(const spki_medium *m, const spki_tap *tap, spki_row_finder *row,
                      int component);

/* Makes room for `more`, after which adding them cannot fail. */
spk_status spki_reserve_taps(spki_taps *taps, int64_t more);
void spki_add_tap(spki_taps *taps, spki_tap tap);
void spki_sort_taps(spki_taps *taps);

/* Calls `visit` with each of the sorted taps that lie in the box, and the value that it lies on. */
typedef void spki_tap_visitor(void *context, const spki_tap *tap, float *value);
void spki_visit_taps(const spki_medium *m, const spki_taps *taps, const spki_box *box,
                     spki_tap_visitor *visit, void *context);

#endif
