#include "tuner/directives/syntax/files.h"

#include <string.h>
#include <sys/stat.h>

const char *spki_folder(spki_source *source, const char *beside, int number)
{
    if (number > 0)
        return number <= source->folder_count
                   ? spki_printed(source, "%s/", source->folders[number - 1])
                   : NULL;
    const char *slash = strrchr(beside, '/');
    return spki_printed(source, "%.*s", slash ? (int)(slash - beside) + 1 : 0, beside);
}

/* The other file borrows the source's memory, and hands it back after an error too. */
static bool load(spki_source *source, spki_source *other, const char *bytes, size_t count)
{
    jmp_buf on_error;
    other->on_error = &on_error;
    other->memory = source->memory;
    other->memory_used = source->memory_used;
    if (setjmp(on_error) == 0)
        spki_source_load(other, bytes, count);
    other->on_error = NULL;
    source->memory = other->memory;
    source->memory_used = other->memory_used;
    if (other->failure != SPK_OK && other->failure != SPK_BAD_FILE)
        spki_give_up(source, other->failure);
    return other->failure == SPK_OK && other->warnings == 0;
}

static const spki_source *read_file(spki_source *source, const char *path, spki_language language,
                                    size_t size)
{
    spki_source *other = spki_new(source, 1, sizeof *other);
    *other = (spki_source){.path = path, .language = language, .columns = source->columns};
    source->others = spki_extend(source, source->others, source->other_count, sizeof path);
    source->others[source->other_count++] = path;
    char *bytes = spki_new(source, size + 1, 1);
    FILE *in = fopen(path, "rb");
    if (!in)
        return NULL;
    const size_t count = fread(bytes, 1, size, in);
    (void)fclose(in);
    return count == size && load(source, other, bytes, count) ? other : NULL;
}

const spki_source *spki_read_other(spki_index *index, const char *path, spki_language language)
{
    spki_source *source = index->source;
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    const char *identity = spki_printed(source, "%llu:%llu", (unsigned long long)file.st_dev,
                                        (unsigned long long)file.st_ino);
    const spki_source **known = spki_find(index, &index->files, identity);
    if (known)
        return *known;
    if ((size_t)file.st_size > ((size_t)SPKI_MAX_OTHERS_MIB << 20) - index->bytes_of_others)
        return NULL;
    index->bytes_of_others += (size_t)file.st_size;
    known = spki_enter(index, &index->files, identity, sizeof(void *));
    return *known = read_file(source, path, language, (size_t)file.st_size);
}

const char *spki_unquoted(spki_source *source, const char *quoted)
{
    const char *name = quoted + (*quoted != '\0');
    return spki_printed(source, "%.*s", (int)strlen(name) - (*name != '\0'), name);
}

const spki_source *spki_read_included(spki_index *index, const spki_source *includer,
                                      const char *quoted)
{
    spki_source *source = index->source;
    const char *name = spki_unquoted(source, quoted), *folder;
    if (*name == '/')
        return spki_read_other(index, name, includer->language);
    for (int i = *quoted == '<'; (folder = spki_folder(source, includer->path, i)); i++) {
        const char *path = spki_printed(source, "%s%s", folder, name);
        struct stat file;
        if (stat(path, &file) == 0 && !S_ISDIR(file.st_mode))
            return spki_read_other(index, path, includer->language);
    }
    return NULL;
}

const char *spki_include_operand(spki_source *source, const spki_token *line)
{
    if (line->kind != TOKEN_PREPROCESSOR || !spki_token_is(line + 1, "include"))
        return NULL;
    spki_buffer operand = {.source = source};
    for (line += 2; line->kind != TOKEN_BREAK && line->kind != TOKEN_END; line++)
        spki_put(&operand, line->text);
    return spki_buffer_text(&operand);
}
