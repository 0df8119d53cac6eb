/* One profile from those of all ranks. They first settle on one list of paths, and then reduce the
 * figures, so no rank holds more than one profile's worth. */
#include <math.h>
#include <stdio.h>

#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/mpi/ranks.h"
#include "lib/profile/output.h"
#include "lib/profile/regions.h"
#include "spkernels/mpi.h"

typedef struct {
    int depth;
    char name[SPK_PROFILE_MAX_NAME + 1];
} heading;

typedef struct {
    spki_snapshot paths; /* with no figures; its names lie in the headings */
    heading *headings;
} outline;

static void release(outline *o)
{
    free(o->paths.rows);
    free(o->headings);
}

/* Replaces every rank's outline with the root's paths, whose names may lie in the old one. */
static spk_status adopt_paths(const spki_ranks *ranks, int root, const spki_snapshot *paths,
                              outline *o)
{
    int64_t count = paths->count;
    spki_broadcast(ranks, root, &count, sizeof count);
    heading *headings = spki_alloc_zeroed(count, sizeof *headings);
    spki_profile_row *rows = spki_alloc(count, sizeof *rows);
    const spk_status status = spki_agree(ranks, headings && rows ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        for (int64_t r = 0; ranks->rank == root && r < count; r++) {
            headings[r].depth = paths->rows[r].depth;
            (void)snprintf(headings[r].name, sizeof headings[r].name, "%s", paths->rows[r].name);
        }
        spki_broadcast(ranks, root, headings, (size_t)count * sizeof *headings);
        for (int64_t r = 0; r < count; r++)
            rows[r] = (spki_profile_row){.name = headings[r].name, .depth = headings[r].depth};
    }
    release(o);
    *o = (outline){{.count = count, .rows = rows}, headings};
    return status;
}

/* The lowest rank with a path that the outline lacks adds all of its own, until none has any. So
 * ranks that are alike cost no further round. `joined` then has this rank's figures for each. */
static spk_status align(const spki_ranks *ranks, const spki_snapshot *own, outline *o,
                        spki_snapshot *joined)
{
    spk_status status;
    while ((status = spki_agree(ranks, spki_join_snapshots(&o->paths, own, joined))) == SPK_OK) {
        const bool has_more = joined->count > o->paths.count;
        const int root =
            (int)spki_fold_one(ranks, SPKI_LEAST, has_more ? ranks->rank : ranks->size);
        if (root == ranks->size || (status = adopt_paths(ranks, root, joined, o)) != SPK_OK)
            break;
        free(joined->rows);
    }
    return status;
}

/* The statistics of some figures, over the ranks where each is not NaN: an array of each. */
enum { LEAST, MOST, SUM, PRESENT, TOTALS };

static void enter(double totals[], int64_t count, int64_t i, double value)
{
    const bool present = !isnan(value);
    totals[LEAST * count + i] = present ? value : INFINITY;
    totals[MOST * count + i] = present ? value : -INFINITY;
    totals[SUM * count + i] = present ? value : 0;
    totals[PRESENT * count + i] = present;
}

static void reduce(const spki_ranks *ranks, double totals[], int64_t count)
{
    spki_fold(ranks, SPKI_LEAST, totals + LEAST * count, count);
    spki_fold(ranks, SPKI_MOST, totals + MOST * count, count);
    spki_fold(ranks, SPKI_SUM, totals + SUM * count, 2 * count);
}

static spk_mpi_figure figure_at(const double totals[], int64_t count, int64_t i)
{
    const double least = totals[LEAST * count + i], most = totals[MOST * count + i];
    const int ranks = (int)totals[PRESENT * count + i];
    const double mean = totals[SUM * count + i] / (ranks > 0 ? ranks : 1);
    if (ranks == 0)
        return (spk_mpi_figure){.least = NAN, .mean = NAN, .most = NAN};
    return (spk_mpi_figure){
        .least = least, .mean = fmin(fmax(mean, least), most), .most = most, .ranks = ranks};
}

/* Ranks may list their counters differently, so those are matched by name. */
static void enter_rows(const spki_snapshot *own, const spki_events *events, double totals[])
{
    for (int metric = 0; metric < SPKI_FIGURES; metric++) {
        const int mine = metric < SPKI_FIRST_COUNTER + events->count
                             ? spki_find_metric(&own->events, spki_metric_name(events, metric))
                             : -1;
        for (int64_t r = 0; r < own->count; r++)
            enter(totals, own->count * SPKI_FIGURES, r * SPKI_FIGURES + metric,
                  mine >= 0 ? own->rows[r].figures[mine] : NAN);
    }
}

static void list_statistics(const spki_snapshot *own, const double totals[], spki_snapshot *all)
{
    const int64_t count = own->count * SPKI_FIGURES;
    for (int64_t r = 0; r < own->count; r++) {
        spki_profile_row *rows = &all->rows[r * SPKI_STATISTICS];
        for (int s = 0; s < SPKI_STATISTICS; s++) {
            rows[s] = own->rows[r];
            rows[s].ranks = figure_at(totals, count, r * SPKI_FIGURES + SPKI_CALLS).ranks;
        }
        for (int metric = 0; metric < SPKI_FIGURES; metric++) {
            const spk_mpi_figure figure = figure_at(totals, count, r * SPKI_FIGURES + metric);
            rows[SPKI_LEAST_ROW].figures[metric] = figure.least;
            rows[SPKI_MEAN_ROW].figures[metric] = figure.mean;
            rows[SPKI_MOST_ROW].figures[metric] = figure.most;
        }
    }
}

static spk_status summarise(const spki_ranks *ranks, const spki_snapshot *own, spki_snapshot *all)
{
    *all = (spki_snapshot){.count = own->count * SPKI_STATISTICS, .ranks = ranks->size};
    all->has_launches = spki_fold_one(ranks, SPKI_MOST, own->has_launches) > 0;
    spki_get_events(&all->events);
    spki_broadcast(ranks, 0, &all->events, sizeof all->events);
    all->rows = spki_alloc(all->count, sizeof *all->rows);
    double *totals = spki_alloc(own->count * SPKI_FIGURES, TOTALS * sizeof *totals);
    const spk_status status = spki_agree(ranks, all->rows && totals ? SPK_OK : SPK_OUT_OF_MEMORY);
    if (status == SPK_OK) {
        enter_rows(own, &all->events, totals);
        reduce(ranks, totals, own->count * SPKI_FIGURES);
        list_statistics(own, totals, all);
    }
    free(totals);
    return status;
}

/* `taken` says how taking this rank's snapshot went. */
static spk_status write_combined(const spki_ranks *ranks, spk_status taken,
                                 const spki_snapshot *own, const char *path,
                                 spk_profile_format format)
{
    outline o = {0};
    spki_snapshot joined = {0}, all = {0};
    spk_status status = spki_agree(ranks, taken);
    if (status == SPK_OK)
        status = align(ranks, own, &o, &joined);
    if (status == SPK_OK)
        status = summarise(ranks, &joined, &all);
    if (status == SPK_OK)
        status = spki_agree_as_one(
            ranks, spki_is_first(ranks) ? spki_write_snapshot(path, format, &all) : SPK_OK);
    free(all.rows);
    free(joined.rows);
    release(&o);
    return status;
}

spk_status spk_mpi_profile_write(MPI_Comm comm, const char *path, spk_profile_format format,
                                 const char *region)
{
    spki_snapshot own = {0};
    spk_status taken = spki_check_destination(path, format);
    if (taken == SPK_OK)
        taken = spki_take_snapshot(&region, region ? 1 : 0, &own);
    SPKI_PHASE("spk_mpi_profile_write"); /* after the snapshot, to leave this call out of it */
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status == SPK_OK) {
        status = write_combined(ranks, taken, &own, path, format);
        ranks->ops->destroy(ranks);
    }
    free(own.rows);
    return status;
}

/* Of the lowest rank that still has one. */
static bool next_destination(const spki_ranks *ranks, spki_destination *to)
{
    const bool has_one = spki_pending_destination(to);
    const int root = (int)spki_fold_one(ranks, SPKI_LEAST, has_one ? ranks->rank : ranks->size);
    if (root < ranks->size)
        spki_broadcast(ranks, root, to, sizeof *to);
    return root < ranks->size;
}

spk_status spk_mpi_profile_finish(MPI_Comm comm)
{
    spk_profile_stop();
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    /* After a failure the rest are still claimed, or every rank would write them at exit. */
    for (spki_destination to = {0}; next_destination(ranks, &to);) {
        spki_snapshot own;
        const spk_status taken = spki_claim_pending(&to, &own);
        const spk_status written =
            write_combined(ranks, taken, &own, *to.path ? to.path : NULL, to.format);
        status = written == SPK_OK ? status : written;
        free(own.rows);
    }
    ranks->ops->destroy(ranks);
    return status;
}

static spk_status check_query(const char *region, const char *metric, const spk_mpi_figure *figure)
{
    if (!figure)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "figure is NULL");
    int index;
    const spk_status status = spki_check_name(region, "region");
    return status == SPK_OK ? spki_check_metric(metric, &index) : status;
}

spk_status spk_mpi_profile_get(MPI_Comm comm, const char *region, const char *metric,
                               spk_mpi_figure *figure)
{
    double value = NAN, totals[TOTALS];
    if (figure)
        *figure = (spk_mpi_figure){.least = NAN, .mean = NAN, .most = NAN};
    const spk_status checked = check_query(region, metric, figure);
    const spk_status read = checked == SPK_OK ? spk_profile_get(region, metric, &value) : checked;
    SPKI_PHASE("spk_mpi_profile_get");
    spki_ranks *ranks;
    spk_status status = spki_ranks_create(comm, &ranks);
    if (status != SPK_OK)
        return status;
    if ((status = spki_agree(ranks, checked)) == SPK_OK) {
        enter(totals, 1, 0, value);
        reduce(ranks, totals, 1);
        *figure = figure_at(totals, 1, 0);
        status = figure->ranks > 0 ? SPK_OK : spki_agree(ranks, read);
    }
    ranks->ops->destroy(ranks);
    return status;
}
