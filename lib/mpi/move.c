#include "lib/mpi/move.h"

#include <string.h>

#include "lib/core/memory.h"

static spk_status settle_routes(spki_move *m, const spki_halo *halo, const int64_t *ptr,
                                const int64_t *number)
{
    const spki_ranks *ranks = halo->partition.ranks;
    spk_status status = spki_routes_open(ranks, &m->of_rows);
    if (status == SPK_OK)
        status = spki_routes_open(ranks, &m->of_entries);
    for (int32_t i = 0; status == SPK_OK && i < m->rows; i++) {
        const int owner = spki_owner_of(halo->first_row, ranks->size, number[i]);
        m->of_rows.leaving[owner + 1]++;
        m->of_entries.leaving[owner + 1] += ptr[i + 1] - ptr[i];
    }
    status = spki_routes_settle(ranks, status, &m->of_rows);
    return spki_routes_settle(ranks, status, &m->of_entries);
}

static spk_status make_room(spki_move *m, int size)
{
    const int64_t sent = m->of_entries.leaving[size], received = m->of_entries.coming[size];
    const int64_t entries = sent > received ? sent : received;
    const int64_t items = entries > m->rows ? entries : m->rows;
    m->arrival = spki_alloc(m->rows, sizeof *m->arrival);
    m->ptr = spki_alloc(m->rows + 1, sizeof *m->ptr);
    m->order = spki_alloc(received, sizeof *m->order);
    m->outbox = spki_alloc(items, sizeof *m->outbox);
    m->inbox = spki_alloc(items, sizeof *m->inbox);
    return m->arrival && m->ptr && m->order && m->outbox && m->inbox ? SPK_OK : SPK_OUT_OF_MEMORY;
}

spk_status spki_move_plan(spki_move *m, const spki_halo *halo, const int64_t *ptr,
                          const int64_t *number)
{
    const spki_ranks *ranks = halo->partition.ranks;
    spk_status status = settle_routes(m, halo, ptr, number);
    if (status == SPK_OK)
        status = spki_agree(ranks, make_room(m, ranks->size));
    if (status != SPK_OK)
        return status;
    for (int32_t k = 0; k < m->rows; k++)
        m->outbox[k].number = number[m->departure[k]];
    spki_routes_carry(ranks, &m->of_rows, m->outbox, m->inbox, sizeof(spki_item));
    status = spki_agree(ranks, SPK_OK); /* that MPI has delivered them */
    if (status != SPK_OK)
        return status;
    for (int32_t k = 0; k < m->rows; k++) {
        m->arrival[k] = (int32_t)(m->inbox[k].number - halo->partition.first_row);
        m->ptr[k + 1] = ptr[k + 1] - ptr[k];
    }
    spki_move_rows(m, ranks, false, m->ptr + 1);
    m->ptr[0] = 0;
    for (int32_t i = 0; i < m->rows; i++)
        m->ptr[i + 1] += m->ptr[i];
    return spki_agree(ranks, SPK_OK);
}

void spki_move_rows(const spki_move *m, const spki_ranks *ranks, bool back, void *items)
{
    const int32_t *from = back ? m->arrival : m->departure, *to = back ? m->departure : m->arrival;
    const spki_routes routes = back ? spki_routes_reversed(&m->of_rows) : m->of_rows;
    spki_item *item = items;
    for (int32_t k = 0; k < m->rows; k++)
        m->outbox[k] = item[from[k]];
    spki_routes_carry(ranks, &routes, m->outbox, m->inbox, sizeof *item);
    for (int32_t k = 0; k < m->rows; k++)
        item[to[k]] = m->inbox[k];
}

/* Sends the entries' new columns or, if `number` is NULL, their values. */
static void send_entries(const spki_move *m, const spki_ranks *ranks, spki_crs old,
                         const int64_t *number)
{
    spki_item *next = m->outbox;
    for (int32_t k = 0; k < m->rows; k++) {
        spki_prefetch_rows(&old, m->departure, k, m->rows, !number, NULL);
        for (int64_t e = old.ptr[m->departure[k]], end = old.ptr[m->departure[k] + 1]; e < end; e++)
            *next++ = number ? (spki_item){number[old.col[e]]} : (spki_item){.value = old.val[e]};
    }
    spki_routes_carry(ranks, &m->of_entries, m->outbox, m->inbox, sizeof *next);
}

static spki_range entries_of_arrival(const spki_move *m, int32_t k)
{
    return (spki_range){m->ptr[m->arrival[k]], m->ptr[m->arrival[k] + 1]};
}

/* Past 2^34 rows a key loses bits. The order is then only a permutation, which does no harm. */
static void sort_columns(const spki_move *m)
{
    enum { PLACE_BITS = 30 };
    uint64_t *key = (uint64_t *)&m->outbox->number;
    for (int64_t k = 0, first = 0; k < m->rows; k++) {
        const spki_range row = entries_of_arrival(m, (int32_t)k);
        const int64_t length = row.end - row.begin;
        for (int64_t e = 0; e < length; e++)
            key[e] = (uint64_t)m->inbox[first + e].number << PLACE_BITS | (uint64_t)e;
        spki_sort_keys(key, length);
        for (int64_t e = 0; e < length; e++)
            m->order[first++] = (int32_t)(key[e] % (1U << PLACE_BITS));
    }
}

static void place_entries(const spki_move *m, spki_item *out)
{
    for (int64_t k = 0, first = 0; k < m->rows; k++) {
        const spki_range row = entries_of_arrival(m, (int32_t)k);
        for (int64_t e = 0; e < row.end - row.begin; e++)
            out[row.begin + e] = m->inbox[first + m->order[first + e]];
        first += row.end - row.begin;
    }
}

void spki_move_columns(const spki_move *m, const spki_ranks *ranks, const spki_crs *old,
                       const int64_t *number, int64_t *col)
{
    send_entries(m, ranks, *old, number);
    sort_columns(m);
    place_entries(m, (spki_item *)col);
}

const double *spki_move_values(const spki_move *m, const spki_ranks *ranks, const spki_crs *old)
{
    send_entries(m, ranks, *old, NULL);
    place_entries(m, m->outbox);
    return &m->outbox->value;
}

void spki_move_free(spki_move *m)
{
    spki_routes_free(&m->of_rows);
    spki_routes_free(&m->of_entries);
    free(m->departure);
    free(m->arrival);
    free(m->ptr);
    free(m->order);
    free(m->outbox);
    free(m->inbox);
}
