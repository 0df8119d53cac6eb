/* The lines of data. Threads parse the parts of a window into scratch arrays; once the parts'
 * counts are known, each thread copies its own to their place among the entries. */
#include "lib/io/market.h"

#include <string.h>

#include "kernels/least.h"
#include "lib/io/decimal.h"
#include "lib/io/parts.h"
#include "lib/io/text.h"

enum { LEAST_PART_BYTES = SPKI_IO_PART_BYTES / 2 };

typedef enum { SOUND, BAD_ROW, BAD_COLUMN, BAD_VALUE, EXTRA_FIELD, EXTRA_ENTRY } fault;

typedef struct {
    const char *begin, *end;
    spki_triplets entries; /* a view of the scratch arrays */
    int64_t lines;         /* whole lines taken: all, or those before the fault */
    int64_t place;
    fault fault;
    const char *field; /* where the fault lies */
} part;

typedef struct {
    spki_input *input;
    const spki_market_header *header;
    spki_triplets *entries, scratch;
    int64_t most, enough; /* entries: any more is a fault; no further window is taken */
    int threads, part_count;
    part parts[SPKI_IO_MAX_PARTS];
} reader;

static inline const char *parse_index(const char *text, int limit, int *index)
{
    uint64_t digits = 0;
    const char *end = spki_take_digits(text, &digits);
    if (__builtin_expect(*end != ' ' && !spki_ends_field(*end), 0) || end - text > 18) {
        int64_t whole = 0;
        end = spki_parse_whole(text, &whole);
        digits = (uint64_t)whole;
    }
    *index = (int)digits;
    return digits - 1 < (uint64_t)limit ? end : NULL;
}

/* Takes the fields of one line, leaving *text after them or at the one that is at fault. */
static inline fault parse_fields(const spki_market_header *header, const char **text, int *row,
                                 int *col, double *val)
{
    const char *end;
    if (header->indices > 0) {
        if (!(end = parse_index(*text, header->rows, row)))
            return BAD_ROW;
        *text = spki_skip_blanks(end);
    }
    if (header->indices > 1) {
        if (!(end = parse_index(*text, header->cols, col)))
            return BAD_COLUMN;
        *text = spki_skip_blanks(end);
    }
    if (header->has_values) {
        if (!(end = spki_parse_real(*text, val)) || (*end != '\n' && !spki_ends_field(*end)))
            return BAD_VALUE;
        *text = spki_skip_blanks(end);
    }
    return spki_ends_fields(**text) ? SOUND : EXTRA_FIELD;
}

/* Works on copies, which stay in registers; neighbouring parts also share cache lines. */
static void parse_part(void *data, int index)
{
    reader *r = data;
    part *p = &r->parts[index];
    const spki_market_header header = *r->header;
    spki_triplets out = p->entries;
    const char *text = p->begin, *end = p->end;
    int64_t lines = 0;
    fault found = SOUND;
    for (out.count = 0; text < end; text = spki_next_line(text), lines++) {
        if (!spki_is_digit(*text) && spki_ends_fields(*(text = spki_skip_blanks(text))))
            continue;
        int row = 1, col = 1;
        double val = 1;
        found = parse_fields(&header, &text, &row, &col, &val);
        if (found == SOUND && out.count == out.capacity)
            found = EXTRA_ENTRY;
        if (found != SOUND)
            break;
        out.row[out.count] = row;
        out.col[out.count] = col;
        out.val[out.count++] = val;
        out.has_lower |= row > col;
        out.has_upper |= row < col;
    }
    p->entries = out;
    p->lines = lines;
    p->fault = found;
    p->field = text;
}

static void place_part(void *data, int index)
{
    const reader *r = data;
    spki_triplets_place(r->entries, r->parts[index].place, &r->parts[index].entries);
}

/* Each field takes a character and a separator. */
static int64_t most_entries(const spki_market_header *header, int64_t bytes)
{
    return bytes / 2 / (header->indices + header->has_values);
}

static spk_status describe_fault(const spki_input *input, const spki_market_header *header,
                                 const part *p)
{
    if (p->fault == EXTRA_ENTRY)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "more entries than the %lld promised on line %lld",
                            (long long)header->entries, (long long)header->size_line);
    const spki_excerpt field = spki_quote_field(p->field);
    if (p->fault == EXTRA_FIELD)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE,
                            "unexpected \"%s\"; the banner calls for %d number(s) on a line",
                            field.text, header->indices + header->has_values);
    const char *role = p->fault == BAD_ROW ? "row" : p->fault == BAD_COLUMN ? "column" : "value";
    const char *advice = "";
    if (strpbrk(field.text, ",;"))
        advice = "; separate fields with spaces, and write decimals with a point";
    else if (p->fault != BAD_VALUE && strcmp(field.text, "0") == 0)
        advice = "; Matrix Market counts from 1";
    if (spki_ends_fields(*p->field))
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "the %s is missing", role);
    if (p->fault == BAD_VALUE)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "\"%s\" is not a number that a double can hold%s",
                            field.text, advice);
    return SPKI_FAIL_AT(input, SPK_BAD_FILE, "%s index \"%s\" is not in the range 1 to %d%s", role,
                        field.text, p->fault == BAD_ROW ? header->rows : header->cols, advice);
}

/* Cuts the window at ends of lines, and gives each part room for the most it could hold. */
static spk_status split_window(reader *r)
{
    const spki_input *input = r->input;
    const int64_t bytes = input->end - input->next;
    r->part_count = spki_parts_for(bytes, LEAST_PART_BYTES, r->threads);
    const int64_t window = input->drained ? bytes : (int64_t)input->capacity;
    const spk_status status =
        spki_triplets_reserve(&r->scratch, most_entries(r->header, window), true);
    if (status != SPK_OK)
        return status;

    const char *begin = input->next;
    int64_t at = 0;
    for (int i = 0; i < r->part_count; i++) {
        const char *end = spki_next_line(input->next + bytes * (i + 1) / r->part_count - 1);
        const int64_t room = most_entries(r->header, end - begin);
        r->parts[i] = (part){.begin = begin,
                             .end = end,
                             .entries = {.capacity = room,
                                         .row = r->scratch.row + at,
                                         .col = r->scratch.col + at,
                                         .val = r->scratch.val + at}};
        begin = end;
        at += room;
    }
    return SPK_OK;
}

/* Walks the parts in the file's order, so that the fault reported is the first. Sets *total to the
 * number of entries so far. */
static spk_status tally_parts(reader *r, int64_t *total)
{
    *total = r->entries->count;
    for (int i = 0; i < r->part_count; i++) {
        part *p = &r->parts[i];
        if (p->entries.count > r->most - *total) {
            p->entries.capacity = r->most - *total;
            parse_part(r, i); /* again, to find the line of the first entry too many */
        }
        r->input->line += p->lines;
        if (p->fault != SOUND)
            return describe_fault(r->input, r->header, p);
        p->place = *total;
        *total += p->entries.count;
        r->entries->has_lower |= p->entries.has_lower;
        r->entries->has_upper |= p->entries.has_upper;
    }
    return SPK_OK;
}

/* The size line is believed as far as the file's size bears it out. A pipe's arrays grow. A part
 * of a file is unlikely to fill its room, which costs nothing until it is touched. */
static spk_status make_room(const reader *r, int64_t total)
{
    if (total <= r->entries->capacity)
        return SPK_OK;
    int64_t capacity = most_entries(r->header, r->input->stored_bytes);
    if (capacity < 4 * total)
        capacity = 4 * total;
    if (capacity > least(r->most, r->enough))
        capacity = total > r->enough ? total : least(r->most, r->enough);
    const spk_status status = spki_triplets_reserve(r->entries, capacity, r->header->indices > 0);
    if (status == SPK_OK && !r->input->is_part)
        spki_triplets_touch(r->entries);
    return status;
}

static spk_status take_window(reader *r)
{
    int64_t total;
    spk_status status = split_window(r);
    if (status != SPK_OK)
        return status;
    spki_for_parts(r->part_count, parse_part, r);
    status = tally_parts(r, &total);
    if (status == SPK_OK)
        status = make_room(r, total);
    if (status != SPK_OK)
        return status;
    spki_for_parts(r->part_count, place_part, r);
    r->entries->count = total;
    r->input->next = r->input->end;
    return SPK_OK;
}

static spk_status take_windows(void *context)
{
    reader *r = context;
    spk_status status = spki_triplets_reserve(r->entries, 0, r->header->indices > 0);
    while (status == SPK_OK && r->entries->count < r->enough &&
           (status = spki_input_refill(r->input)) == SPK_OK && r->input->next < r->input->end)
        status = take_window(r);
    return status;
}

spk_status spki_read_entries(spki_input *input, const spki_market_header *header, int threads,
                             int64_t before, int64_t enough, spki_triplets *entries)
{
    reader r = {.input = input,
                .header = header,
                .entries = entries,
                .most = header->entries - before,
                .enough = enough,
                .threads = threads};
    const int team = spki_parts_for(input->stored_bytes, LEAST_PART_BYTES, threads);
    const spk_status status = spki_with_team(team, take_windows, &r);
    spki_triplets_free(&r.scratch);
    return status;
}

spk_status spki_check_complete(const spki_market_header *header, int64_t entries, int64_t lines)
{
    if (entries == header->entries)
        return SPK_OK;
    return SPKI_FAIL(
        SPK_BAD_FILE,
        "line %lld: the file ends after %lld of the %lld entries promised on line %lld",
        (long long)lines, (long long)entries, (long long)header->entries,
        (long long)header->size_line);
}
