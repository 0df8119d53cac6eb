/* The fields and the material in the kernels' layout.
 *
 * The grid's rows run along the caller's x or, if the medium is turned, along y. Rows (j, k), the
 * cells in them and boxes are the grid's. Fields, moduli and axes keep the caller's names.
 */
#ifndef SPKI_FDM_WAVE_MEDIUM_H
#define SPKI_FDM_WAVE_MEDIUM_H

#include "kernels/fdm/wave.h"
#include "lib/fdm/wave_place.h"

enum { SPKI_WAVE_FIELDS = SPKI_AXES + SPKI_STRESSES };

typedef struct spki_medium {
    spki_place place;
    spki_wave_grid grid;
    const spki_wave_kernels *kernels;
    spki_isa isa;             /* in force, whichever kernels suit the rows */
    int64_t cells[SPKI_AXES]; /* along the caller's axes, as is all of `place` */
    double spacing[SPKI_AXES], dt;
    bool turned;       /* never across ranks */
    int64_t columns;   /* the cells in a row */
    spki_box own;      /* the block's cells in the grid */
    bool free_surface; /* at this medium's first plane */
    int parts;         /* of a pass over the grid */
    float *memory, *attenuation;
    int64_t bytes;
} spki_medium;

/* Which axis of the grid one of the caller's is, and the other way round. */
static inline int spki_grid_axis(const spki_medium *m, int axis)
{
    return m->turned && axis != SPKI_Z ? 1 - axis : axis;
}

static inline bool spki_owns_row(const spki_medium *m, int64_t j, int64_t k)
{
    const spki_box *own = &m->own;
    return j >= own->begin[1] && j < own->end[1] && k >= own->begin[2] && k < own->end[2];
}

/* Where such a row starts in the caller's arrays of the block, and how far apart its cells are. */
static inline int64_t spki_caller_row(const spki_medium *m, int64_t j, int64_t k)
{
    return m->turned ? j + spki_row_start(&m->own, 0, k) : spki_row_start(&m->own, j, k);
}

static inline int64_t spki_caller_stride(const spki_medium *m)
{
    return m->turned ? m->cells[SPKI_X] : 1;
}

/* Allocates, and fills in nothing but a sponge that damps nothing. The model is of the medium
 * alone, and `place` is NULL on one process. Release `memory` with free(). */
spk_status spki_medium_create(const spk_wave_model *model, const spki_place *place, spki_medium *m);

/* Computes the material factors, and zeroes the fields. */
void spki_medium_load(const spki_medium *m, const spk_wave_model *model);

/* The same material, not copied, under fields of its own that are not yet written. */
spk_status spki_medium_share(const spki_medium *m, spki_medium *twin);

/* Done for every row, this zeroes the halos too. */
void spki_zero_fields(const spki_medium *m, int64_t j, int64_t k);

void spki_medium_set_dt(spki_medium *m, double dt);

/* Switches on the sponge and the attenuation, for the dt that is set. */
void spki_medium_damp(spki_medium *m, const spk_wave_model *model);

/* Calls `visit` for every row, in parallel. A row always meets the same part. */
typedef void spki_row_visitor(void *context, int part, int64_t j, int64_t k);
void spki_for_rows(const spki_medium *m, spki_row_visitor *visit, void *context);

/* One component of a row of blocks: cell i is at first[i / lanes * block + i % lanes]. */
typedef struct {
    float *first;
    int64_t lanes, block;
} spki_strand;

spki_strand spki_field_row(const spki_medium *m, int field, int64_t j, int64_t k);
spki_strand spki_buoyancy_row(const spki_medium *m, int axis, int64_t j, int64_t k);
spki_strand spki_modulus_row(const spki_medium *m, int modulus, int64_t j, int64_t k);
spki_strand spki_attenuation_row(const spki_medium *m, int64_t j, int64_t k);

/* All the velocities or all the stresses: each block from its start. */
spki_strand spki_blocks_row(const spki_medium *m, bool stresses, int64_t j, int64_t k);

/* The number of lanes is a power of two. */
static inline float *spki_cell_of(spki_strand row, int64_t i)
{
    return row.first + (i >> __builtin_ctzll((uint64_t)row.lanes)) * row.block +
           (i & (row.lanes - 1));
}

/* The row from the first cell of this rank's block. */
static inline spki_strand spki_own_part(const spki_medium *m, spki_strand row)
{
    return (spki_strand){spki_cell_of(row, m->own.begin[SPKI_X]), row.lanes, row.block};
}

/* Whether the field lies half a cell along the axis. */
bool spki_is_staggered(int field, int axis);

/* Levander's stress imaging, after a box of velocities or of stresses has changed: the tractions
 * are odd about z = 0. Even velocities are their adjoint, so the scheme conserves energy. */
void spki_mirror_surface(const spki_medium *m, bool stresses, const spki_box *box);

/* Copies the box's cells of a field to their images above z = 0, times `sign`. */
void spki_mirror_field(const spki_medium *m, int field, float sign, const spki_box *box);

#endif
