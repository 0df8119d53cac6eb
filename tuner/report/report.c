#include "tuner/report/report.h"

#include <stdlib.h>

#include "lib/autotune/folder.h"
#include "lib/core/status.h"
#include "lib/io/output.h"
#include "tuner/report/html.h"
#include "tuner/report/sections.h"

spk_status spki_load_findings(const char *folder, spki_findings *findings)
{
    const spk_status status = spki_load_folder(folder, &findings->results);
    return status == SPK_OK ? spki_load_logs(folder, &findings->log) : status;
}

void spki_free_findings(const spki_findings *findings)
{
    free(findings->results.records);
    spki_free_log(&findings->log);
}

static int record_order(const void *a, const void *b)
{
    return spki_by_key(a, b);
}

static int by_problem(const spki_logged_job *a, const spki_logged_job *b)
{
    const int order = spki_by_key(&a->id, &b->id);
    return order ? order : a->is_survey - b->is_survey;
}

/* Of the jobs on one problem, the latest that finished its search comes first. */
static int job_order(const void *first, const void *second, void *tunes)
{
    const spki_logged_job *a = first, *b = second;
    const int64_t a_time = ((const spki_logged_tune *)tunes)[a->tune].time;
    const int64_t b_time = ((const spki_logged_tune *)tunes)[b->tune].time;
    int order = by_problem(a, b);
    if (order == 0)
        order = b->has_winner - a->has_winner;
    if (order == 0)
        order = (a_time < b_time) - (a_time > b_time);
    return order ? order : (a->first < b->first) - (a->first > b->first);
}

static spki_section arrange(spki_findings *findings)
{
    spki_results *results = &findings->results;
    spki_log *log = &findings->log;
    spki_section all = {.log = log};
    if (results->count > 0) {
        qsort(results->records, (size_t)results->count, sizeof *results->records, record_order);
        all.records = results->records;
        all.records_end = all.records + results->count;
    }
    if (log->job_count > 0) {
        qsort_r(log->jobs, (size_t)log->job_count, sizeof *log->jobs, job_order, log->tunes);
        int64_t kept = 1;
        for (int64_t i = 1; i < log->job_count; i++)
            if (by_problem(&log->jobs[i], &log->jobs[kept - 1]) != 0)
                log->jobs[kept++] = log->jobs[i];
        log->job_count = kept;
        all.jobs = log->jobs;
        all.jobs_end = all.jobs + kept;
    }
    return all;
}

static void print_contents(FILE *out, spki_section all)
{
    spki_html(out, "<header><h1>Tuning report</h1><nav>");
    for (spki_section m; spki_next_section(&all, spki_by_machine, &m);)
        spki_html(out, "<a href=\"#%s/%s\">%s, %s</a>", m.id->cpu, m.id->isa, m.id->cpu, m.id->isa);
    spki_html(out, "</nav></header>\n<main>\n");
}

static spk_status print_machine_type(FILE *out, spki_section machine)
{
    const spki_record *id = machine.id;
    spki_html(out, "<h2 id=\"%s/%s\">%s <small>%s</small></h2>\n", id->cpu, id->isa, id->cpu,
              id->isa);
    spki_print_machine(out, &machine);
    const spk_status status = spki_print_rooflines(out, &machine);
    spki_print_gains(out, &machine);
    spki_print_counters(out, &machine);
    for (spki_section o; spki_next_section(&machine, spki_by_operation, &o);) {
        spki_html(out, "<section id=\"%s/%s/%s\"><h3>%s</h3>\n", id->cpu, id->isa, o.id->operation,
                  o.id->operation);
        spki_print_winners(out, &o);
        spki_print_searches(out, &o);
        spki_html(out, "</section>\n");
    }
    return status;
}

spk_status spki_print_report(FILE *out, spki_findings *findings)
{
    spki_section all = arrange(findings);
    spki_html(out, "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
                   "<title>libspkernels tuning report</title>\n");
    spki_print_style(out);
    print_contents(out, all);
    if (!all.records && !all.jobs)
        spki_html(out, "<p>Nothing has been tuned yet.\n");
    spk_status status = SPK_OK;
    for (spki_section m; status == SPK_OK && spki_next_section(&all, spki_by_machine, &m);)
        status = print_machine_type(out, m);
    spki_html(out, "</main><footer>libspkernels %s</footer></html>\n", spk_version());
    return status;
}

static ssize_t pass_on(void *output, const char *bytes, size_t count)
{
    spki_channel *channel = &((spki_output *)output)->channel;
    return spki_channel_write(channel, bytes, count) == SPK_OK ? (ssize_t)count : 0;
}

static spk_status print_to(spki_output *output, spki_findings *findings)
{
    FILE *out = fopencookie(output, "w", (cookie_io_functions_t){.write = pass_on});
    if (!out)
        return spki_fail_with_errno("write");
    const spk_status status = spki_print_report(out, findings);
    const bool failed = ferror(out);
    return fclose(out) != 0 || failed ? SPK_IO_ERROR : status;
}

spk_status spki_write_report(const char *path, spki_findings *findings)
{
    spki_output output;
    spk_status status = spki_output_open(&output, path);
    if (status == SPK_OK)
        status = print_to(&output, findings);
    return spki_name_file(spki_output_close(&output, status), path, "standard output");
}

spk_status spki_report_folder(const char *folder, char *path, size_t room)
{
    if ((size_t)snprintf(path, room, "%s/" SPKI_REPORT_NAME, folder) >= room)
        return SPKI_FAIL(SPK_IO_ERROR, "the path %.200s... is too long", folder);
    spki_findings findings = {0};
    spk_status status = spki_load_findings(folder, &findings);
    if (status == SPK_OK)
        status = spki_write_report(path, &findings);
    spki_free_findings(&findings);
    return status;
}
