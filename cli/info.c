/* spk info: the machine, the build, what is tuned and the variants. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/gpu.h"
#include "cli/json.h"
#include "lib/autotune/folder.h"
#include "lib/core/machine.h"
#include "lib/core/memory.h"
#include "lib/core/team.h"
#include "spkernels/variants.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static const char *const libraries[] = {
    "openmp",
#ifdef SPKI_HAVE_HWLOC
    "hwloc",
#endif
#ifdef SPKI_HAVE_PAPI
    "papi",
#endif
#ifdef SPKI_HAVE_ZLIB
    "zlib",
#endif
#ifdef SPKI_HAVE_CUDA
    "cuda",
#endif
};

static void report_machine(spki_isa isa)
{
    const spki_topology t = spki_survey_topology();
    say("machine     %s, using %s\n", spki_cpu_model(), spki_isa_name(isa));
    say("            cores %d, hardware threads %d, NUMA nodes %d, OpenMP threads %d\n", t.cores,
        t.hardware_threads, t.numa_nodes, spki_threads_on_offer(0));
    say("            caches: L1 %lld KiB, L2 %lld KiB, L3 %lld KiB%s\n",
        (long long)t.l1_bytes / 1024, (long long)t.l2_bytes / 1024, (long long)t.l3_bytes / 1024,
        t.is_known ? "" : " (guessed)");
    json_open("machine", '{');
    json_string("cpu", spki_cpu_model());
    json_string("isa", spki_isa_name(isa));
    json_integer("cores", t.cores);
    json_integer("hardware_threads", t.hardware_threads);
    json_integer("numa_nodes", t.numa_nodes);
    json_integer("threads", spki_threads_on_offer(0));
    json_integer("l1_bytes", t.l1_bytes);
    json_integer("l2_bytes", t.l2_bytes);
    json_integer("l3_bytes", t.l3_bytes);
    json_bool("from_hwloc", t.from_hwloc);
    json_close();
}

static void report_name(const char *name)
{
    say(" %s", name);
    json_string(NULL, name);
}

static void report_build(void)
{
    say("build       libspkernels %s, %s\n            libraries:", spk_version(), COMPILER);
    json_string("version", spk_version());
    json_open("build", '{');
    json_string("compiler", COMPILER);
    json_open("libraries", '[');
    for (int i = 0; i < SPKI_COUNT(libraries); i++)
        report_name(libraries[i]);
    json_close();
    say("\n            kernels:");
    json_open("isas", '[');
    for (int isa = 0; isa < spki_isa_count; isa++)
        report_name(spki_isa_name((spki_isa)isa));
    json_close();
    json_close();
    say("\n");
}

/* Every parameter but the device is a table or a count. */
static bool is_known_value(const spki_setting *setting)
{
    const char *name, *value = setting->value;
    for (int i = 0; (name = spk_variant_name(setting->parameter, i)); i++)
        if (strcmp(name, value) == 0)
            return true;
    if (strcmp(setting->parameter, "device") == 0)
        return strcmp(value, "gpu") == 0 || strcmp(value, "cpu") == 0;
    return !spk_variant_name(setting->parameter, 0) && !value[strspn(value, "0123456789")] &&
           value[strspn(value, "0")];
}

/* Only its program knows what a user's region may name. */
static void report_skipped(const spki_record *r)
{
    const char *list = strcmp(r->operation, SPKI_REGION_OPERATION) == 0 ? "" : r->choices;
    json_open("skipped", '[');
    for (spki_setting setting; spki_next_setting(&list, &setting);) {
        const bool known = spki_is_parameter(setting.parameter);
        if (known && is_known_value(&setting))
            continue;
        say("              skipped: %s=%s, since this build has no such %s\n", setting.parameter,
            setting.value, known ? "variant" : "parameter");
        json_string(NULL, setting.parameter);
    }
    json_close();
}

static void report_record(const spki_record *r)
{
    say("            %s %s, size %lld, threads %d: ", r->operation, r->shape, (long long)r->size,
        r->threads);
    if (r->choices[0])
        say("%s (%d%% of the default's time)\n", r->choices, r->percent);
    else
        say("the default\n");
    json_open(NULL, '{');
    json_string("operation", r->operation);
    json_string("shape", r->shape);
    json_integer("size", r->size);
    json_integer("threads", r->threads);
    json_string("choices", r->choices);
    json_integer("percent", r->percent);
    report_skipped(r);
    json_close();
}

static void report_records(const spki_record *records, int count, spki_isa isa)
{
    json_open("records", '[');
    for (int i = 0; i < count; i++)
        if (spki_record_is_for(&records[i], isa))
            report_record(&records[i]);
    json_close();
}

static spk_status report_folder(const char *folder, void *isa)
{
    spki_results results = {0};
    const spk_status status = spki_load_folder(folder, &results);
    if (status == SPK_OK) {
        say("results     %s, in SPK_TUNE_PATH%s\n", folder, results.count ? "" : ", has none");
        json_open(NULL, '{');
        json_string("folder", folder);
        report_records(results.records, results.count, *(const spki_isa *)isa);
        json_close();
    }
    free(results.records);
    return status;
}

static spk_status report_tuning(spki_isa isa)
{
    int count;
    const spki_record *records = spki_compiled_records(&count);
    bool tuned = false;
    for (int i = 0; i < count; i++)
        tuned |= spki_record_is_for(&records[i], isa);
    say("tuned       %s\n",
        tuned ? "yes" : "no: no record is for this CPU and instruction set; make tune adds them");
    json_bool("tuned", tuned);
    report_records(records, count, isa);
    json_open("tune_path", '[');
    const spk_status status = each_tune_folder(report_folder, &isa);
    json_close();

    const char *pins = getenv("SPK_PIN");
    if (pins)
        say("pinned      %s\n", pins);
    json_string("pins", pins);
    return status;
}

static void report_table(const char *table)
{
    enum { INDENT = 13, WIDTH = 100 };
    const char *name;
    size_t column = INDENT + strlen(table);
    json_open(table, '[');
    for (int i = 0; (name = spk_variant_name(table, i)); i++) {
        if (column + 1 + strlen(name) > WIDTH) {
            say("\n%*s", INDENT, "");
            column = INDENT;
        }
        report_name(name);
        column += 1 + strlen(name);
    }
    json_close();
    say("\n");
}

static void report_variants(void)
{
    json_open("variants", '{');
    const char *table;
    for (int t = 0; (table = spk_variant_table(t)); t++) {
        say("%-11s %s:", t == 0 ? "variants" : "", table);
        report_table(table);
    }
    json_close();
}

static spk_status run_info(int count, char *const operands[])
{
    (void)count;
    (void)operands;
    spki_isa isa;
    const spk_status status = spki_choose_isa(&isa);
    if (status != SPK_OK)
        return status;
    report_machine(isa);
    const bool has_gpu = enable_gpu() == SPK_OK;
    say("gpu         %s\n", has_gpu ? "usable" : spk_last_error());
    json_bool("gpu", has_gpu);
    report_build();
    const spk_status read = report_tuning(isa);
    report_variants();
    return read;
}

const command info_command = {
    .name = "info",
    .operands = "",
    .summary = "show the machine, the build, what is tuned and the variants",
    .details = "Shows what this process may use of the machine, how the library was built, the\n"
               "tuning records for this CPU, compiled or in SPK_TUNE_PATH, with any choice that\n"
               "is skipped as unknown, and the name of every variant.",
    .run = run_info};
