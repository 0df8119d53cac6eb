/* A whole tune of this machine, for `make tune` and for `spk tune`. */
#ifndef SPKI_TUNER_TUNE_H
#define SPKI_TUNER_TUNE_H

#include "tuner/family.h"
#include "tuner/load.h"

typedef struct {
    const char *folder; /* made if need be */
    double seconds;
    bool verbose;    /* show every candidate */
    double patience; /* seconds, before a turn counts as hung; zero stands for ten */
} spki_tune_request;

typedef struct {
    int records; /* saved, those of an interrupted tune that it resumed included */
    int deaths;  /* crashes and hangs */
    bool busy;   /* it stopped because the cores were not free; that is no failure */
} spki_tune_outcome;

/* Tunes in a worker process, which prints its progress to `out`, a stream with a descriptor. Each
 * record is saved as it is made, and a tune that was interrupted is resumed. */
spk_status spki_tune_machine(const spki_tune_request *request, FILE *out,
                             spki_tune_outcome *outcome);

/* The worker is the calling program, so that must start with this call. It returns unless this
 * process is a worker. `families` gives a list that ends in NULL. */
void spki_serve_tunes(const spki_family *const *(*families)(void), spki_load_gauge *gauge);

#endif
