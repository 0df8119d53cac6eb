#include "lib/autotune/record_text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/core/status.h"

#define HEADING "spkernels-tuning"
#define VERSION "1"

enum { LINE_ROOM = 1024 };

/* Cuts the next word off the line; at its end, an empty one. */
static const char *next_word(char **line)
{
    static const char blanks[] = " \t\r\n";
    char *word = *line + strspn(*line, blanks), *end = word + strcspn(word, blanks);
    *line = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static bool read_name(char **line, const char *field, char *name, size_t room)
{
    const char *word = next_word(line);
    const size_t length = spki_scan_name(word, name, room);
    if (length > 0 && word[length] == '\0')
        return true;
    spki_set_error("%s must be a name of 1 to %zu letters, digits and _.+-, not \"%.80s\"", field,
                   room - 1, word);
    return false;
}

static bool read_number(char **line, const char *field, int64_t least, int64_t most, int64_t *value)
{
    const char *word = next_word(line);
    char *end;
    errno = 0;
    *value = strtoll(word, &end, 10);
    if (*word && !*end && errno == 0 && least <= *value && *value <= most)
        return true;
    spki_set_error("%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.80s\"",
                   field, least, most, word);
    return false;
}

static spk_status parse_choices(char *line, char choices[SPKI_CHOICES_ROOM])
{
    const char *list = next_word(&line), *extra = next_word(&line);
    if (!*list || *extra)
        return SPKI_FAIL(SPK_BAD_FILE, "a record must end in one list of choices, or \"default\"");
    if (strcmp(list, "default") == 0)
        return SPK_OK;
    if (spki_check_choices(list) != SPK_OK)
        return SPK_BAD_FILE;
    memcpy(choices, list, strlen(list) + 1);
    return SPK_OK;
}

static spk_status parse_record(char *line, spki_results *results)
{
    spki_record record = {0};
    int64_t threads, percent;
    if (!read_name(&line, "cpu", record.cpu, sizeof record.cpu) ||
        !read_name(&line, "isa", record.isa, sizeof record.isa) ||
        !read_name(&line, "operation", record.operation, sizeof record.operation) ||
        !read_name(&line, "shape", record.shape, sizeof record.shape) ||
        !read_number(&line, "threads", 1, INT_MAX, &threads) ||
        !read_number(&line, "size", 0, INT64_MAX, &record.size) ||
        !read_number(&line, "smallest", 0, record.size, &record.smallest) ||
        !read_number(&line, "largest", record.size, INT64_MAX, &record.largest) ||
        !read_number(&line, "percent", 0, INT_MAX, &percent) ||
        parse_choices(line, record.choices) != SPK_OK)
        return SPK_BAD_FILE;
    if (results->count >= SPKI_MAX_RECORDS)
        return SPKI_FAIL(SPK_TOO_LARGE, "more than %d records", SPKI_MAX_RECORDS);
    record.threads = (int)threads;
    record.percent = (int)percent;
    return spki_results_add(results, &record);
}

static spk_status parse_heading(char *line)
{
    const char *heading = next_word(&line), *version = next_word(&line);
    if (strcmp(heading, HEADING) != 0 || !*version || *next_word(&line))
        return SPKI_FAIL(SPK_BAD_FILE, "a results file starts with \"" HEADING " " VERSION "\"");
    if (strcmp(version, VERSION) != 0)
        return SPKI_FAIL(SPK_BAD_FILE,
                         "the format is version %.20s, and this library reads version " VERSION,
                         version);
    return SPK_OK;
}

static spk_status parse_line(char *line, int64_t number, spki_results *results)
{
    /* Without this, a file cut short within a variant's name would pass. */
    if (!strchr(line, '\n'))
        return SPKI_FAIL(SPK_BAD_FILE, "the line is cut short, or longer than %d characters",
                         LINE_ROOM - 2);
    if (number == 1)
        return parse_heading(line);
    const char first = line[strspn(line, " \t\r")];
    return first == '#' || first == '\n' ? SPK_OK : parse_record(line, results);
}

spk_status spki_read_records(FILE *file, const char *path, spki_results *results)
{
    char line[LINE_ROOM];
    int64_t number = 0;
    spk_status status = SPK_OK;
    while (status == SPK_OK && fgets(line, sizeof line, file))
        status = parse_line(line, ++number, results);
    if (ferror(file))
        return SPKI_FAIL(SPK_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
    if (number == 0)
        return SPKI_FAIL(SPK_BAD_FILE, "%s:1: the file is empty; remove it", path);
    if (status == SPK_OK || status == SPK_OUT_OF_MEMORY)
        return status;
    return SPKI_FAIL(status, "%s:%" PRId64 ": %s; mend the line or remove the file", path, number,
                     spk_last_error());
}

void spki_write_records(FILE *file, const spki_results *results)
{
    (void)fputs(HEADING " " VERSION "\n"
                        "# cpu isa operation shape threads size smallest largest percent choices\n",
                file);
    for (int i = 0; i < results->count; i++) {
        const spki_record *r = &results->records[i];
        (void)fprintf(file, "%s %s %s %-12s %3d %9" PRId64 " %9" PRId64 " %9" PRId64 " %3d %s\n",
                      r->cpu, r->isa, r->operation, r->shape, r->threads, r->size, r->smallest,
                      r->largest, r->percent, *r->choices ? r->choices : "default");
    }
}
