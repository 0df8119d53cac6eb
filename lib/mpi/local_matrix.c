/* A rank's local matrix: its own rows, between those of its ghosts. The caller's rows are
 * renumbered straight into place, and go through the general builder only if they are unsorted or
 * mirrored. */
#include <inttypes.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/mpi/spread.h"

typedef struct {
    const spki_segment *given;
    const spki_partition *p;
    int parts;
    int64_t first_slot; /* of the own rows */
    spki_crs *a;
} renumbering;

/* Takes every column for an own one. The few that are not are put right afterwards. */
static void renumber_rows(void *context, int part)
{
    const renumbering *job = context;
    const int64_t *ptr = job->given->ptr.data, *col = job->given->col.data;
    const spki_range rows = spki_share(job->given->lines, part, job->parts);
    int64_t *local_ptr = job->a->ptr + job->p->own.begin;
    const int64_t first_slot = job->first_slot;
    for (int64_t i = rows.begin; i < rows.end; i++)
        local_ptr[i] = first_slot + ptr[i] - ptr[0];
    const spki_range slots = spki_share(job->given->slots, part, job->parts);
    const int64_t shift = job->p->own.begin - job->p->first_row - job->given->base;
    int32_t *local_col = job->a->col + first_slot;
    for (int64_t e = slots.begin; e < slots.end; e++)
        local_col[e] = (int32_t)(col[e] + shift);
}

/* Lays out the rows of a range of ghosts from slot `e`, and returns the slot after them. `skipped`
 * of the slots before are the own rows'. */
static int64_t lay_out_ghosts(const spki_halo *halo, spki_range ghosts, int64_t e, int64_t skipped,
                              spki_crs *a)
{
    const spki_partition *p = &halo->partition;
    /* Each earlier slot of a ghost holds a received entry or its diagonal. */
    int64_t k = e - skipped - spki_ghost_index(p, ghosts.begin);
    for (int32_t g = (int32_t)ghosts.begin; g < ghosts.end; g++) {
        a->ptr[g] = e;
        if (g < p->own.begin)
            a->col[e++] = g;
        for (; k < halo->receives && halo->received[k].row == g; k++)
            a->col[e++] = (int32_t)p->own.begin + halo->received[k].col;
        if (g >= p->own.begin)
            a->col[e++] = g;
    }
    return e;
}

static spk_status renumber(spki_spread *s, const spki_segment *given, int parts, spki_crs *a)
{
    const spki_partition *p = &s->halo.partition;
    const int64_t ghost_slots = s->halo.receives + spki_ghosts(p);
    if (given->slots + ghost_slots > SPK_MAX_ENTRIES)
        return SPKI_FAIL(SPK_TOO_LARGE,
                         "with the entries that other ranks have in its columns, a rank would hold "
                         "more than the limit of %" PRId64 "; use more ranks",
                         SPK_MAX_ENTRIES);
    *a = (spki_crs){.rows = p->rows, .cols = p->rows};
    a->ptr = spki_alloc(a->rows + 1, sizeof *a->ptr);
    a->col = spki_alloc(given->slots + ghost_slots, sizeof *a->col);
    if (!a->ptr || !a->col)
        return SPK_OUT_OF_MEMORY;
    const int64_t lower = lay_out_ghosts(&s->halo, (spki_range){0, p->own.begin}, 0, 0, a);
    spki_for_parts(parts, renumber_rows, &(renumbering){given, p, parts, lower, a});
    for (int64_t k = 0; k < s->halo.sends; k++)
        a->col[lower + s->halo.slot[k]] = s->halo.sent[k].col;
    a->ptr[a->rows] = lay_out_ghosts(&s->halo, (spki_range){p->own.end, p->rows},
                                     lower + given->slots, given->slots, a);
    s->matrix.map = (spki_value_map){.segments = SPKI_SPREAD_SEGMENTS,
                                     .slots = {lower, given->slots, ghost_slots - lower}};
    return SPK_OK;
}

static spk_status make_buffers(spki_spread *s)
{
    const int64_t ghosts = spki_ghosts(&s->halo.partition), received = s->halo.receives;
    s->sent_values = spki_alloc(s->halo.sends, sizeof(double));
    s->received_values = spki_alloc(received, sizeof(double));
    s->ghost_entries = spki_alloc_zeroed(received + ghosts, sizeof(double));
    s->ghost_values = spki_alloc(ghosts, sizeof(double));
    return s->sent_values && s->received_values && s->ghost_entries && s->ghost_values
               ? SPK_OK
               : SPK_OUT_OF_MEMORY;
}

spk_status spki_spread_lay_out(spki_spread *s, const spki_source *given, bool assembles, int parts)
{
    spk_matrix *a = &s->matrix;
    spki_crs rough = {0};
    spk_status status = make_buffers(s);
    if (status == SPK_OK)
        status = renumber(s, given->segment, parts, assembles ? &rough : &a->crs);
    if (status == SPK_OK && assembles) {
        const spki_source source = spki_source_of(&rough, given->mirroring);
        status = spki_assemble(&source, parts, &a->crs, &a->map);
    } else if (status == SPK_OK) {
        a->crs.val = spki_alloc(spki_entries(&a->crs), sizeof *a->crs.val);
        status = a->crs.val ? SPK_OK : SPK_OUT_OF_MEMORY;
    }
    spki_crs_free(&rough);
    return status;
}

/* A row that lacks its diagonal is reported by its owner, and is harmless as a ghost. */
static void fetch_diagonals(const spki_spread *s)
{
    const spki_partition *p = &s->halo.partition;
    const spki_crs *a = &s->matrix.crs;
    double *outbox = p->outbox;
    for (int64_t k = 0; k < spki_shared_count(p); k++) {
        const int64_t e = spki_find_entry(a, p->shared[k], p->shared[k]);
        outbox[k] = e < 0 ? 1 : a->val[e];
    }
    spki_halo_start(p, s->ghost_values);
    spki_halo_finish(p, s->ghost_values);
    for (int32_t g = 0; g < p->own.begin; g++)
        a->val[a->ptr[g]] = s->ghost_values[g];
    for (int64_t g = p->own.end; g < p->rows; g++)
        a->val[a->ptr[g + 1] - 1] = p->neighbors > 0 ? s->ghost_values[spki_ghost_index(p, g)] : 1;
}

void spki_spread_fill(spki_spread *s, const double *val)
{
    const spki_halo *halo = &s->halo;
    const spki_partition *p = &halo->partition;
    for (int64_t k = 0; k < halo->sends; k++)
        s->sent_values[k] = val[halo->slot[k]];
    spki_routes_carry(p->ranks, &halo->routes, s->sent_values, s->received_values, sizeof(double));
    for (int64_t k = 0; k < halo->receives; k++) {
        const int32_t ghost = halo->received[k].row;
        const int64_t diagonals_before = spki_ghost_index(p, ghost) + (ghost < p->own.begin);
        s->ghost_entries[k + diagonals_before] = s->received_values[k];
    }
    const double *higher = s->ghost_entries + s->matrix.map.slots[SPKI_LOWER_GHOSTS];
    spki_matrix_take_values(&s->matrix, (const double *[]){s->ghost_entries, val, higher});
    fetch_diagonals(s);
}
