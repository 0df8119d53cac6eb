/* Passes over arrays that belong to the caller and share one layout. Indices count from the arrays'
 * first element. Nothing needs alignment, no array that is written may overlap another, and only
 * the elements that the formula names are touched. */
#ifndef SPKI_KERNELS_FDM_PASS_H
#define SPKI_KERNELS_FDM_PASS_H

#include <stdbool.h>

#include "kernels/fdm/box.h"
#include "kernels/isa.h"

/* Where each pass finds its inputs. Shear terms come in pairs, and a velocity's in threes. */
enum { SPKI_STRAINS = 0, SPKI_SHEAR_TERMS = 3, SPKI_LAMBDA = 9, SPKI_MU = 10, SPKI_DENSITY = 9 };
enum { SPKI_MOST_OUTPUTS = 6, SPKI_MOST_INPUTS = 11 };

typedef struct {
    int64_t extent[3], stride[3]; /* of the arrays; stride[0] is 1 */
    spki_box range;
    float *out[SPKI_MOST_OUTPUTS];
    const float *in[SPKI_MOST_INPUTS];
    const float *profile[3], *q; /* each may be NULL */
    float step;                  /* dt, or a derivative's spacing */
    bool harmonic;               /* the form of the stress update */
    int64_t ahead;               /* how far to prefetch, in elements */
    int axis, first_tap;         /* of a derivative, whose taps start at -1 or -2 */
} spki_pass;

/* The box lies within the range, and has its whole width along x. */
typedef void spki_pass_kernel(const spki_pass *pass, const spki_box *box);

/* A collapsed nest counts the range's rows, or its vectors, along axis 2 of the box. */
typedef enum { SPKI_OVER_BOXES, SPKI_OVER_ROWS, SPKI_OVER_VECTORS } spki_nest;

typedef struct {
    const char *name;
    spki_nest nest;
    spki_pass_kernel *run;
} spki_stress_variant;

enum { SPKI_STRESS_VARIANTS = 9 };

typedef struct {
    int lanes;
    spki_stress_variant variants[SPKI_STRESS_VARIANTS]; /* in the order of spk_stress_variant */
} spki_stress_kernels;

enum { SPKI_VELOCITY_PIECE, SPKI_DERIVATIVE_PIECE, SPKI_SPONGE_PIECE, SPKI_PIECES };

typedef struct {
    spki_pass_kernel *run[SPKI_PIECES];
} spki_piece_kernels;

#define SPKI_DECLARE_STRESS(name, isa) extern const spki_stress_kernels SPKI_JOIN(name, isa);
#define SPKI_DECLARE_PIECES(name, isa) extern const spki_piece_kernels SPKI_JOIN(name, isa);
SPKI_EACH_ISA(SPKI_DECLARE_STRESS, spki_stress_single)
SPKI_EACH_ISA(SPKI_DECLARE_PIECES, spki_pieces_single)

#endif
