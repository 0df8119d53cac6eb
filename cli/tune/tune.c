/* spk tune: tunes the user's own problems, or the whole machine, into a folder of results. */
#include <limits.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/tune/problems.h"
#include "lib/autotune/folder.h"
#include "lib/core/clock.h"
#include "lib/core/team.h"
#include "spkernels/io.h"
#include "tuner/chart.h"
#include "tuner/log.h"
#include "tuner/own.h"
#include "tuner/progress.h"
#include "tuner/report/report.h"
#include "tuner/tune.h"

enum { OWN_SECONDS = 60, MACHINE_SECONDS = 300 };

static const char *named_folder;
static double seconds = -1;
static int threads, no_solver, verbose;

static spk_status name_folder(const char *text)
{
    named_folder = text;
    return *text && !strchr(text, ':')
               ? SPK_OK
               : SPKI_FAIL(SPK_INVALID_ARGUMENT,
                           "SPK_TUNE_PATH cannot hold an empty name, or one with a colon");
}

static flag_reader folder_reader = {"FOLDER", name_folder};

static const flag flags[] = {
    {"output", FLAG_READER, 'o', &folder_reader, "where to save; the first of SPK_TUNE_PATH"},
    {"seconds", FLAG_REAL, 0, &seconds, "the time limit; 60, or 300 with no problem named"},
    {"threads", FLAG_POSITIVE, 0, &threads, "that the program will have; what OpenMP offers"},
    {"no-solver", FLAG_SWITCH, 0, &no_solver, "tune only the products of each matrix"},
    {"verbose", FLAG_SWITCH, 'v', &verbose, "show each candidate"},
    {0}};

/* Empty if there is none, or if it is too long to be a path. */
static void find_first_on_path(char folder[PATH_MAX])
{
    const char *path = getenv("SPK_TUNE_PATH");
    path = path ? path + strspn(path, ":") : "";
    const size_t length = strcspn(path, ":");
    (void)snprintf(folder, PATH_MAX, "%.*s", length < PATH_MAX ? (int)length : 0, path);
}

static void tell_outcome(const spki_own_outcome *outcome)
{
    const spki_record *r = &outcome->record;
    char before[SPKI_QUANTITY_ROOM], after[SPKI_QUANTITY_ROOM];
    say("%11s %s, size %lld: ", "", r->shape, (long long)r->size);
    spki_format_quantity(before, outcome->default_seconds, "s");
    if (*r->choices)
        say("%s takes %s, and the default %s (%.2fx)\n", r->choices,
            spki_format_quantity(after, outcome->seconds, "s"), before,
            outcome->default_seconds / outcome->seconds);
    else
        say("nothing clearly beats the default, at %s\n", before);
    if (!outcome->tried_all)
        say("%11s more --seconds would try more candidates\n", "");
    json_string("shape", r->shape);
    json_integer("size", r->size);
    json_string("choices", r->choices);
    json_integer("percent", r->percent);
    json_real("default_seconds", outcome->default_seconds);
    json_real("seconds", outcome->seconds);
    json_bool("tried_all", outcome->tried_all);
}

/* Each record is saved as soon as it is made, so an interruption loses one at most. */
static spk_status tune_problem(const own_problem *p, spk_matrix *a, const spki_session *session,
                               const char *folder)
{
    spki_sample sample = p->sample;
    sample.matrix = a;
    spki_own_outcome outcome;
    say("%-11s %s\n", p->family->operation, p->text);
    (void)fflush(stdout);
    spk_status status = spki_tune_own(p->family, &sample, session, &outcome);
    if (status == SPK_OK)
        status = spki_save_to_folder(folder, &(spki_results){&outcome.record, 1, 1});
    json_open(NULL, '{');
    json_string("operation", p->family->operation);
    json_string("problem", p->text);
    json_string("skipped", status == SPK_OK ? NULL : spk_last_error());
    if (status == SPK_OK)
        tell_outcome(&outcome);
    else
        say("%11s not tuned: %s\n", "", spk_last_error());
    json_close();
    return status;
}

/* Not every matrix is the solver's, so that is no failure. */
static bool is_failure(const own_problem *p, spk_status status)
{
    const bool unsolvable = status != SPK_STOPPED && status != SPK_OUT_OF_MEMORY &&
                            status != SPK_IO_ERROR && p->family == &spki_own_iccg_family;
    return status != SPK_OK && !unsolvable;
}

/* Each problem gets an equal part of the time that is left. A failure stops no other problem, and
 * the last is returned. */
static spk_status tune_problems(const spki_session *whole, const char *folder, int *saved)
{
    int count;
    const own_problem *problems = list_problems(&count);
    spk_matrix *a = NULL;
    spk_status worst = SPK_OK;
    char message[PATH_MAX] = "";
    json_open("problems", '[');
    for (int i = 0; i < count; i++) {
        const own_problem *p = &problems[i];
        spk_status status = SPK_OK;
        if (p->family == &spki_own_spmv_family) {
            spk_matrix_destroy(a);
            a = NULL;
            status = spk_matrix_read(p->text, &a);
            if (status != SPK_OK)
                say("%-11s %s\n", "not read", spk_last_error());
        } else if (p->has_file && !a)
            continue;
        spki_session session = *whole;
        session.deadline -= (whole->deadline - spki_seconds()) * (count - i - 1) / (count - i);
        if (status == SPK_OK)
            status = tune_problem(p, a, &session, folder);
        *saved += status == SPK_OK;
        if (is_failure(p, status)) {
            worst = status;
            (void)snprintf(message, sizeof message, "%s: %s", p->family->operation,
                           spk_last_error());
        }
    }
    json_close();
    spk_matrix_destroy(a);
    return worst == SPK_OK ? SPK_OK : SPKI_FAIL(worst, "%s", message);
}

static spk_status tune_own(const char *folder, FILE *out, int *saved)
{
    spki_progress progress;
    spki_start_progress(&progress, out, seconds, verbose);
    /* A damaged file or a read-only folder should stop a tune before it starts. */
    spk_status status = spki_save_to_folder(folder, &(spki_results){0});
    if (status == SPK_OK)
        status = spki_open_log(folder);
    if (status != SPK_OK)
        return status;
    say("Tuning for at most %g s. Threads: %d.\n", seconds, spki_threads_on_offer(0));
    spki_log_roofs();
    status = tune_problems(&progress.session, folder, saved);
    spki_close_log();
    return status;
}

static spk_status tune_machine(const char *folder, FILE *out, int *saved)
{
    const spki_tune_request request = {.folder = folder, .seconds = seconds, .verbose = verbose};
    spki_tune_outcome outcome;
    const spk_status status = spki_tune_machine(&request, out, &outcome);
    *saved = outcome.records;
    json_bool("busy", outcome.busy);
    return status;
}

static void say_for_shell(const char *text)
{
    say("'");
    for (; *text; text++)
        say(*text == '\'' ? "'\\''" : "%c", *text);
    say("'");
}

static void tell_use(const char *folder)
{
    char full[PATH_MAX], first[PATH_MAX], first_full[PATH_MAX];
    find_first_on_path(first);
    if (realpath(folder, full) && !strchr(full, ':'))
        folder = full;
    const bool in_use = realpath(first, first_full) && strcmp(first_full, folder) == 0;
    json_string("folder", folder);
    json_bool("on_path", in_use);
    if (in_use) {
        say("Saved in %s. Programs started with this SPK_TUNE_PATH use the results.\n", folder);
        return;
    }
    say("Saved. To use the results, start your program after\n    export SPK_TUNE_PATH=");
    say_for_shell(folder);
    say(*first ? ":\"$SPK_TUNE_PATH\"\n" : "\n");
}

/* The results are safe by now, so a page that cannot be written is only a warning. */
static void write_page(const char *folder)
{
    char page[PATH_MAX];
    const bool written = spki_report_folder(folder, page, sizeof page) == SPK_OK;
    if (written)
        say("The report is %s\n", page);
    else
        (void)fprintf(stderr, "spk: no report was written: %s\n", spk_last_error());
    json_string("report", written ? page : NULL);
}

static spk_status run_tune(int count, char *const operands[])
{
    char first[PATH_MAX];
    find_first_on_path(first);
    const char *folder = named_folder ? named_folder : first;
    if (!*folder)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "name a folder for the results with -o, or set SPK_TUNE_PATH");
    if (seconds == 0 || threads > SPKI_MAX_PARTS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "--seconds must be more than 0, and --threads at most %d", SPKI_MAX_PARTS);
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < count; i++)
        status = add_matrix(operands[i], !no_solver);
    if (status != SPK_OK)
        return status;

    int problems, saved = 0;
    (void)list_problems(&problems);
    if (seconds < 0)
        seconds = problems > 0 ? OWN_SECONDS : MACHINE_SECONDS;
    if (threads > 0)
        omp_set_num_threads(threads);
    /* Records are for programs that pin nothing. */
    (void)unsetenv("SPK_PIN");
    json_integer("threads", spki_threads_on_offer(0));
    FILE *out = json_started() ? stderr : stdout;
    status = problems > 0 ? tune_own(folder, out, &saved) : tune_machine(folder, out, &saved);
    json_integer("records", saved);
    if (saved == 0)
        return status == SPK_OK
                   ? SPKI_FAIL(SPK_STOPPED, "nothing was tuned; try more --seconds, on idle cores")
                   : status;
    char message[PATH_MAX];
    (void)snprintf(message, sizeof message, "%s", spk_last_error());
    write_page(folder);
    tell_use(folder);
    return status == SPK_OK ? SPK_OK : SPKI_FAIL(status, "%s", message);
}

const command tune_command = {
    .name = "tune",
    .operands = "[A.mtx...]",
    .summary = "tune for your own problems, or for this machine",
    .details = "Times the variants on each matrix (its products and its solves), grid and dense\n"
               "product, and saves the winners for programs to find through SPK_TUNE_PATH. Those\n"
               "options may be repeated. With no problem named, it runs the whole tune of\n"
               "`make tune` for the CPU. Nothing is rebuilt.",
    .most_operands = INT_MAX,
    .flags = {problem_flags, flags},
    .run = run_tune};
