/* spk translate: the files around the translator. */
#include "tuner/directives/translate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/json.h"
#include "lib/core/memory.h"
#include "lib/io/output.h"

enum { LEAST_COLUMNS = 72, MOST_COLUMNS = 10000, MOST_FOLDERS = 1024 };

static const char *const languages[] = {
    [LANGUAGE_C] = "c", [LANGUAGE_FREE_FORM] = "free", [LANGUAGE_FIXED_FORM] = "fixed"};

static const char *output, *depfile, *folders[MOST_FOLDERS];
static int language = -1, columns, no_markers, folder_count;

static spk_status read_folder(const char *text)
{
    if (folder_count == MOST_FOLDERS)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "at most %d folders may be given", MOST_FOLDERS);
    folders[folder_count++] = *text ? text : ".";
    return SPK_OK;
}

static spk_status read_language(const char *text)
{
    for (language = 0; language < SPKI_COUNT(languages); language++)
        if (strcmp(text, languages[language]) == 0)
            return SPK_OK;
    return SPKI_FAIL(SPK_INVALID_ARGUMENT, "expected c, free or fixed, not \"%s\"", text);
}

static spk_status read_columns(const char *text)
{
    columns = 0;
    const spk_status status = strcmp(text, "none") == 0 || strcmp(text, "0") == 0
                                  ? SPK_OK
                                  : parse_count("the length", text, LEAST_COLUMNS, &columns);
    columns = columns == 0 || columns > MOST_COLUMNS ? MOST_COLUMNS : columns;
    return status;
}

static spk_status choose_language(const char *path)
{
    language = language < 0 ? spki_language_of(path) : language;
    if (language < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "%s: the suffix does not tell the language; give --language c, free or "
                         "fixed",
                         path);
    return SPK_OK;
}

/* Reads one byte past the limit, so that the translator can refuse the file. */
static spk_status read_input(const char *path, struct stat *file, char **bytes, size_t *count)
{
    const size_t room = ((size_t)SPKI_MAX_SOURCE_MIB << 20) + 1;
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!in)
        return spki_fail_with_errno("open");
    spk_status status = SPK_OUT_OF_MEMORY;
    *bytes = spki_alloc((int64_t)room, 1);
    if (*bytes) {
        *count = fread(*bytes, 1, room, in);
        status = ferror(in) || fstat(fileno(in), file) != 0 ? spki_fail_with_errno("read") : SPK_OK;
    }
    (void)fclose(in);
    return status;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;
    return (strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &other) : stat(path, &other)) == 0 &&
           S_ISREG(other.st_mode) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static spk_status draft_product(spki_output *draft, const spki_product *product,
                                const struct stat *input)
{
    draft->channel.descriptor = -1;
    spk_status status = is_file(product->path, input)
                            ? SPKI_FAIL(SPK_INVALID_ARGUMENT, "this is the input, which is never "
                                                              "overwritten; choose another -o")
                            : spki_output_open(draft, product->path);
    if (status == SPK_OK)
        status = spki_channel_write(&draft->channel, product->text, product->length);
    return spki_name_file(status, product->path, "standard output");
}

/* All are drafted before any is put in place, and the translated file goes last. */
static spk_status write_products(spki_products products, const struct stat *input)
{
    spki_output *drafts = spki_alloc(products.count, sizeof *drafts);
    spk_status status = drafts ? SPK_OK : SPK_OUT_OF_MEMORY;
    int count = 0;
    for (; status == SPK_OK && count < products.count; count++)
        status = draft_product(drafts + count, products.product + count, input);
    while (count-- > 0) {
        const spk_status before = status;
        status = spki_output_close(drafts + count, status);
        if (before == SPK_OK)
            status = spki_name_file(status, products.product[count].path, "standard output");
    }
    free(drafts);
    return status;
}

static void report(spki_products products)
{
    if (strcmp(output, "-") == 0)
        say_on_stderr();
    json_string("language", languages[language]);
    json_string("output", output);
    json_open("drivers", '[');
    for (int i = 1; i <= products.driver_count; i++) {
        say("wrote the replay driver %s\n", products.product[i].path);
        json_string(NULL, products.product[i].path);
    }
    json_close();
}

static spk_status translate_file(const char *path)
{
    struct stat input = {0};
    char *bytes = NULL;
    size_t count = 0;
    spki_products products = {0};
    spki_source source = {.path = strcmp(path, "-") == 0 ? "<stdin>" : path,
                          .language = (spki_language)language,
                          .columns = columns,
                          .no_markers = no_markers,
                          .folders = folders,
                          .folder_count = folder_count,
                          .depfile = depfile,
                          .messages = stderr};
    spk_status status =
        spki_name_file(read_input(path, &input, &bytes, &count), path, "standard input");
    if (status == SPK_OK)
        status = spki_translate(&source, bytes, count, output, &products);
    if (source.failure == SPK_BAD_FILE && !json_started()) /* the cause has just been printed */
        spki_set_error("%s was not translated", source.path);
    if (status == SPK_OK)
        status = write_products(products, &input);
    if (status == SPK_OK)
        report(products);
    json_integer("warnings", source.warnings);
    spki_source_release(&source);
    free(bytes);
    return status;
}

static spk_status run(int count, char *const operands[])
{
    (void)count;
    if (!output)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "give -o FILE, or -o - for standard output");
    if (strcmp(output, "-") == 0 && json_started())
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "-o - and --json both need standard output");
    if (depfile && (strcmp(depfile, output) == 0 || strcmp(depfile, "-") == 0 ||
                    strcmp(output, "-") == 0 || strcmp(operands[0], "-") == 0))
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "with --depfile, it, IN and OUT must be three files");
    const spk_status status = choose_language(operands[0]);
    /* Unbuffered, each character of a message would be a system call. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    return status == SPK_OK ? translate_file(operands[0]) : status;
}

static flag_reader language_reader = {"NAME", read_language};
static flag_reader columns_reader = {"N", read_columns};
static flag_reader folder_reader = {"DIR", read_folder};

static const flag flags[] = {
    {"output", FLAG_PATH, 'o', &output, "write the translation there; - is standard output"},
    {"language", FLAG_READER, 'x', &language_reader,
     "c (also C++ and CUDA), or Fortran's free or fixed; by default, from the suffix"},
    {"include-dir", FLAG_READER, 'I', &folder_reader,
     "look there too for headers, include files and the sources of modules"},
    {"depfile", FLAG_PATH, 0, &depfile, "write a Make rule that names the files read"},
    {"fixed-line-length", FLAG_READER, 0, &columns_reader,
     "the columns that the compiler reads in fixed form (72), or none"},
    {"no-line-markers", FLAG_SWITCH, 0, &no_markers, "do not map the output back to IN's lines"},
    {0}};

const command translate_command = {
    .name = "translate",
    .operands = "IN -o OUT",
    .summary = "carry out the tuning, profiling and capture directives in a source file",
    .details =
        "Turns the oat, exprof and exexec directives of a C, C++, CUDA or Fortran file into\n"
        "calls of the library. Compile OUT in place of IN, and link with -lspkernels.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {flags},
    .run = run};
