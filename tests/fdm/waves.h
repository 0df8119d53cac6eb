/* Media, fields and runs for the tests of the wave propagator. Arrays last until the test ends. */
#ifndef SPKI_TESTS_FDM_WAVES_H
#define SPKI_TESTS_FDM_WAVES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "spkernels/wave.h"
#include "tests/harness.h"
#include "tuner/random.h"

enum { WAVE_FIELDS = 9 };

/* ROCK is a Poisson solid. */
typedef struct {
    double density, vp, vs;
} material;
extern const material ROCK, WATER, AIR;

/* Along an axis with one cell this wide, nothing varies: the problem loses a dimension. */
#define WIDE 1e8f

typedef struct {
    spk_wave_model model; /* points to the arrays below */
    float *density, *lambda, *mu, *quality;
    int size[3], cells;
} medium;

/* Cubes of 10 m. The time step is left to the caller. */
medium uniform_medium(int nx, int ny, int nz, material m);

/* Rocks that differ from cell to cell, on cells of three different sides, with a stable step. */
medium random_medium(int nx, int ny, int nz, spki_random *random);

void set_material(const medium *m, int cell, material to);
void set_layers(const medium *m, int first, int end, material to);

/* Gives each cell a Q from 5 to 50, or now and then an infinite one. */
void attenuate(medium *m, spki_random *random);

float stable_dt(const medium *m);
double smooth_limit(const medium *m, double vp);
double spacing_of(const medium *m, int axis);

/* Where a cell lies along an axis, and how far beyond it a field does, in cells. */
int place_of(const medium *m, int cell, int axis);
double stagger_of(int field, int axis);

/* The stress with these two indices. */
spk_wave_field stress_of(int a, int b);

spk_wave *wave_in(const medium *m);

/* A state is the nine fields, one after another. */
float *random_state(const medium *m, spki_random *random);
float *state_of(const spk_wave *w, const medium *m);
void set_state(spk_wave *w, const medium *m, const float *state);
float *state_after(const medium *m, const float *start, int steps);

int receiver_at(spk_wave *w, spk_wave_field field, const double place[3]);
float *trace_of(const spk_wave *w, int receiver, int count);

double largest_of(const float *x, int count);

/* The largest difference, over the largest value of y. */
double misfit_of(const float *x, const float *y, int count);

/* The worse of the velocities' misfit and the stresses'. */
double state_misfit(const medium *m, const float *x, const float *y);

/* Bit for bit. */
bool same_floats(const float *x, const float *y, int count);

/* A half step rounds about 16 times, by up to half an epsilon, and the errors walk at random. */
static inline double rounding_after(int steps)
{
    return 8 * FLT_EPSILON * sqrt(2. * steps);
}

/* The scheme in double precision, one loop to a formula. It has no sources. */
float *reference_after(const medium *m, const float *start, int steps);

/* Twice the energy that the leapfrog conserves, from the states after two steps in a row. */
double leapfrog_energy(const medium *m, const float *state, const float *next);

#endif
