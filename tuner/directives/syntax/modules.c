/* Which file defines a Fortran module. No rule ties its name to the file's, so all are scanned. */
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "tuner/directives/syntax/files.h"
#include "tuner/directives/text/lexer.h"

enum { LINE_BYTES = 256 };

typedef struct {
    const char *path; /* NULL if two files of one folder define it */
    const char *folder;
} home;

/* The name that a line gives to a module, cut out in place; or NULL. */
static const char *module_named(char *line)
{
    static const char blanks[] = " \t\r\n";
    line += strspn(line, blanks);
    if (strncasecmp(line, "module", strlen("module")) != 0)
        return NULL;
    line += strlen("module");
    char *name = line + strspn(line, blanks), *end = name + (spki_name_end(name) - name);
    if (name == line || end == name || !strchr("!;", end[strspn(end, blanks)]))
        return NULL;
    *end = '\0';
    return name;
}

static void note_home(spki_index *index, const char *module, home here)
{
    home *known = spki_enter(index, &index->homes, module, sizeof *known);
    if (!known->folder)
        *known = here;
    else if (known->folder == here.folder && known->path != here.path)
        known->path = NULL;
}

static void scan_file(spki_index *index, home here)
{
    spki_source *source = index->source;
    struct stat file;
    if (stat(here.path, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    FILE *in = source->scanned_file = fopen(here.path, "rb");
    if (!in)
        return;
    /* A translation, which opens with a line marker, repeats its original's modules. */
    static const char marker[] = "# 1 \"";
    char line[LINE_BYTES];
    while (fgets(line, sizeof line, in) && strncmp(line, marker, strlen(marker)) != 0) {
        const char *module = module_named(line);
        if (module)
            note_home(index, spki_printed(source, "%s", module), here);
    }
    source->scanned_file = NULL;
    (void)fclose(in);
}

static void scan_folder(spki_index *index, const char *folder)
{
    spki_source *source = index->source;
    DIR *files = source->scanned_folder = opendir(*folder ? folder : ".");
    if (!files)
        return;
    for (const struct dirent *file; (file = readdir(files));)
        if (spki_language_of(file->d_name) > LANGUAGE_C)
            scan_file(index, (home){spki_printed(source, "%s%s", folder, file->d_name), folder});
    source->scanned_folder = NULL;
    (void)closedir(files);
}

const spki_source *spki_read_module_source(spki_index *index, const char *module)
{
    spki_source *source = index->source;
    const home *found;
    const char *folder;
    while (!(found = spki_find(index, &index->homes, module)) &&
           (folder = spki_folder(source, source->path, index->folders_scanned))) {
        index->folders_scanned++;
        scan_folder(index, folder);
    }
    return found && found->path
               ? spki_read_other(index, found->path, (spki_language)spki_language_of(found->path))
               : NULL;
}
