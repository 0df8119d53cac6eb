/* spk report: the page that shows what tunes measured and chose. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/json.h"
#include "tuner/report/report.h"

static const char *output = SPKI_REPORT_NAME;

static const flag flags[] = {
    {"output", FLAG_PATH, 'o', &output, "the page (" SPKI_REPORT_NAME "); - is standard output"},
    {0}};

static spk_status load_folder(const char *folder, void *findings)
{
    return spki_load_findings(folder, findings);
}

static spk_status load_compiled(spki_results *results)
{
    int count;
    const spki_record *records = spki_compiled_records(&count);
    spk_status status = SPK_OK;
    for (int i = 0; status == SPK_OK && i < count; i++)
        status = spki_results_add(results, &records[i]);
    return status;
}

static spk_status load(const char *folder, spki_findings *findings)
{
    const char *path = getenv("SPK_TUNE_PATH"), *source = folder;
    if (!folder && path && *path)
        source = path;
    const spk_status status = folder   ? spki_load_findings(folder, findings)
                              : source ? each_tune_folder(load_folder, findings)
                                       : load_compiled(&findings->results);
    if (status != SPK_OK || findings->results.count > 0 || findings->log.job_count > 0)
        return status;
    if (source)
        return SPKI_FAIL(SPK_IO_ERROR, "there are no tuning results in %s", source);
    return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                     "this build is not tuned; name a folder of results, or set SPK_TUNE_PATH");
}

static spk_status run_report(int count, char *const operands[])
{
    if (strcmp(output, "-") == 0) {
        if (json_started())
            return SPKI_FAIL(SPK_INVALID_ARGUMENT, "--json and -o - both need standard output");
        say_on_stderr();
    }
    spki_findings findings = {0};
    spk_status status = load(count > 0 ? operands[0] : NULL, &findings);
    if (status == SPK_OK)
        status = spki_write_report(output, &findings);
    if (status == SPK_OK) {
        say("Wrote %s, from %d records and %lld searches.\n", output, findings.results.count,
            (long long)findings.log.job_count);
        json_string("report", output);
        json_integer("records", findings.results.count);
        json_integer("searches", findings.log.job_count);
    }
    spki_free_findings(&findings);
    return status;
}

const command report_command = {
    .name = "report",
    .operands = "[FOLDER]",
    .summary = "write an HTML page of what was tuned",
    .details =
        "Writes one self-contained page from the results and logs in FOLDER, or else in the\n"
        "folders of SPK_TUNE_PATH, or else from the records compiled into the library.",
    .most_operands = 1,
    .flags = {flags},
    .run = run_report};
