/* The banner and the size line. */
#include "lib/io/market.h"

#include <math.h>
#include <string.h>

#include "lib/io/decimal.h"
#include "lib/io/text.h"
#include "spkernels/matrix.h"

enum { MATRIX, VECTOR };
enum { COORDINATE, ARRAY };
enum { COMPLEX, PATTERN };
enum { HERMITIAN = SPKI_SKEW_SYMMETRIC + 1 };
enum { OBJECT, FORMAT, FIELD, SYMMETRY, KEYWORDS };

static const struct {
    const char *role, *advice, *words[7];
} keywords[KEYWORDS] = {
    [OBJECT] = {"object", "matrix or vector", {"matrix", "vector"}},
    [FORMAT] = {"format", "coordinate or array", {"coordinate", "array"}},
    [FIELD] = {"field",
               "real, integer or pattern",
               {"complex", "pattern", "real", "double", "integer", "unsigned-integer"}},
    [SYMMETRY] = {"symmetry",
                  "general, symmetric or skew-symmetric",
                  {"general", "symmetric", "skew-symmetric", "hermitian"}},
};

const char *spki_parse_whole(const char *text, int64_t *value)
{
    double real;
    const char *end = spki_parse_real(text, &real);
    if (!end || !spki_ends_field(*end) || !isfinite(real) || real != trunc(real))
        return NULL;
    *value = (int64_t)fmax(-0x1p62, fmin(real, 0x1p62));
    return end;
}

static void take_line(spki_input *input)
{
    input->next = spki_next_line(input->next);
    input->line++;
}

/* Passes over lines until one starts with a character that is not `skipped`. */
static spk_status find_line(spki_input *input, bool (*skipped)(char), const char *if_none)
{
    for (;; take_line(input)) {
        const spk_status status = spki_input_refill(input);
        if (status != SPK_OK)
            return status;
        if (input->next == input->end)
            return SPKI_FAIL_AT(input, SPK_BAD_FILE, "%s", if_none);
        if (!skipped(*spki_skip_blanks(input->next)))
            return SPK_OK;
    }
}

/* The third line of such a file starts with a type like "RSA". */
static bool is_harwell_boeing(const spki_input *input)
{
    const char *text = input->next;
    for (int64_t line = input->line; line < 3 && text < input->end; line++)
        text = spki_next_line(text);
    return input->end - text > 4 && strspn(text, "RCPIQrcpiq") && strspn(text + 1, "SUHZRsuhzr") &&
           strspn(text + 2, "AEae") && text[3] == ' ';
}

/* Sets choice[k] to the place of the banner's k-th word among those allowed there. */
static spk_status read_keywords(const spki_input *input, const char *text, int choice[KEYWORDS])
{
    for (int k = 0; k < KEYWORDS; k++) {
        text = spki_skip_blanks(text);
        const char *end = NULL;
        for (choice[k] = 0; keywords[k].words[choice[k]]; choice[k]++) {
            end = spki_skip_word(text, keywords[k].words[choice[k]]);
            if (end && spki_ends_field(*end))
                break;
            end = NULL;
        }
        if (!end)
            return SPKI_FAIL_AT(input, SPK_BAD_FILE, "the banner's %s is \"%s\"; it must be %s",
                                keywords[k].role, spki_quote_field(text).text, keywords[k].advice);
        text = end;
    }
    return SPK_OK;
}

static spk_status read_banner(const spki_input *input, int choice[KEYWORDS])
{
    const char *first = spki_skip_blanks(input->next);
    const char *word = first + strspn(first, "%");
    const char *text = word > first ? spki_skip_word(word, "matrixmarket") : NULL;
    if (!text && is_harwell_boeing(input))
        return SPKI_FAIL(SPK_UNSUPPORTED, "this is a Harwell-Boeing or Rutherford-Boeing file; "
                                          "convert it to Matrix Market");
    if (!text)
        return SPKI_FAIL_AT(
            input, SPK_BAD_FILE,
            "not a Matrix Market file: it starts with \"%.*s%s\", not with a banner such as "
            "\"%%%%MatrixMarket matrix coordinate real general\"",
            word - first > 2 ? 2 : (int)(word - first), first, spki_quote_field(word).text);
    const spk_status status = read_keywords(input, text, choice);
    if (status != SPK_OK)
        return status;
    if (choice[FIELD] == COMPLEX)
        return SPKI_FAIL_AT(input, SPK_UNSUPPORTED,
                            "the values are complex; this library takes real ones only");
    if (choice[FIELD] == PATTERN && choice[FORMAT] == ARRAY)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "a pattern must be in coordinate format");
    if (choice[OBJECT] == VECTOR && choice[SYMMETRY] != SPKI_GENERAL)
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "a vector's symmetry must be general");
    return SPK_OK;
}

/* Fills in rows, columns and entries, of which a vector lacks the second and an array the last. */
static spk_status read_sizes(const spki_input *input, const int choice[KEYWORDS], int64_t size[3])
{
    static const char *const forms[2][2] = {{"rows columns entries", "rows columns"},
                                            {"length entries", "length"}};
    const char *form = forms[choice[OBJECT]][choice[FORMAT]];
    const bool given[3] = {true, choice[OBJECT] == MATRIX, choice[FORMAT] == COORDINATE};
    const char *text = spki_skip_blanks(input->next);
    for (int k = 0; k < 3; k++) {
        if (!given[k])
            continue;
        const char *end = spki_parse_whole(text, &size[k]);
        if (spki_ends_fields(*text))
            return SPKI_FAIL_AT(input, SPK_BAD_FILE, "the size line is too short for \"%s\"", form);
        if (!end || size[k] < 0)
            return SPKI_FAIL_AT(input, SPK_BAD_FILE,
                                "\"%s\" is not a size; the size line must be \"%s\"",
                                spki_quote_field(text).text, form);
        text = spki_skip_blanks(end);
    }
    if (!spki_ends_fields(*text))
        return SPKI_FAIL_AT(input, SPK_BAD_FILE,
                            "the size line is too long for \"%s\", which the banner calls for",
                            form);
    return SPK_OK;
}

static spk_status set_sizes(const spki_input *input, const int64_t size[3],
                            spki_market_header *header)
{
    if (size[0] > SPK_MAX_ROWS || size[1] > SPK_MAX_ROWS)
        return SPKI_FAIL_AT(input, SPK_TOO_LARGE, "the limit on rows and columns is %d",
                            SPK_MAX_ROWS);
    if (header->symmetry != SPKI_GENERAL && size[0] != size[1])
        return SPKI_FAIL_AT(input, SPK_BAD_FILE, "a %lld x %lld matrix cannot be %s",
                            (long long)size[0], (long long)size[1],
                            keywords[SYMMETRY].words[header->symmetry]);
    const int64_t array_entries[] = {[SPKI_GENERAL] = size[0] * size[1],
                                     [SPKI_SYMMETRIC] = size[0] * (size[0] + 1) / 2,
                                     [SPKI_SKEW_SYMMETRIC] = size[0] * (size[0] - 1) / 2};
    header->rows = (int)size[0];
    header->cols = (int)size[1];
    header->entries = header->indices > 0 ? size[2] : array_entries[header->symmetry];
    header->size_line = input->line;
    if (header->entries > SPK_MAX_ENTRIES)
        return SPKI_FAIL_AT(input, SPK_TOO_LARGE, "the limit on entries is %lld",
                            (long long)SPK_MAX_ENTRIES);
    return SPK_OK;
}

/* A valid file of a few bytes could otherwise ask for gigabytes of empty rows or zeros. */
enum { FREE_SLOTS = 10000000, SLOTS_PER_ENTRY = 100 };

static spk_status check_sparsity(const spki_market_header *header, bool dense)
{
    const int64_t longest = header->rows > header->cols ? header->rows : header->cols;
    const int64_t cells = (int64_t)header->rows * header->cols;
    const int64_t slots = dense && cells > longest ? cells : longest;
    if (slots <= FREE_SLOTS + SLOTS_PER_ENTRY * header->entries)
        return SPK_OK;
    return SPKI_FAIL(
        SPK_TOO_LARGE,
        "line %lld: %d x %d is too large for %lld entries; the limit on %s is %d "
        "plus %d for each entry",
        (long long)header->size_line, header->rows, header->cols, (long long)header->entries,
        dense ? "a dense array's values" : "rows and columns", FREE_SLOTS, SLOTS_PER_ENTRY);
}

spk_status spki_read_header(spki_input *input, bool dense, spki_market_header *header)
{
    int choice[KEYWORDS] = {0};
    spk_status status = find_line(input, spki_is_newline, "the file is empty");
    if (status == SPK_OK)
        status = read_banner(input, choice);
    if (status != SPK_OK)
        return status;
    const int dimensions = choice[OBJECT] == MATRIX ? 2 : 1;
    *header = (spki_market_header){.indices = choice[FORMAT] == COORDINATE ? dimensions : 0,
                                   .has_values = choice[FIELD] != PATTERN,
                                   .symmetry = choice[SYMMETRY] == HERMITIAN
                                                   ? SPKI_SYMMETRIC
                                                   : (spki_symmetry)choice[SYMMETRY]};

    int64_t size[3] = {0, 1, 0};
    /* The banner now passes as a comment. */
    status = find_line(input, spki_ends_fields, "the file ends before its size line");
    if (status == SPK_OK)
        status = read_sizes(input, choice, size);
    if (status == SPK_OK)
        status = set_sizes(input, size, header);
    if (status == SPK_OK)
        status = check_sparsity(header, dense);
    if (status == SPK_OK)
        take_line(input);
    return status;
}
