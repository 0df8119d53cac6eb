/* Indexes the modules and include files that a Fortran file names. */
#include "tuner/directives/syntax/files.h"
#include "tuner/directives/syntax/fortran_types.h"

/* Their names are of no variable that a nest could write, and all have an underscore. */
static const char libraries[] =
    "iso_c_binding iso_fortran_env ieee_arithmetic ieee_exceptions omp_lib mpi mpi_f08 openacc "
    "spkernels oat oat_controlroutines oat_installroutines oat_staticroutines "
    "oat_dynamicroutines omp_lib.h mpif.h oat.h abclibscript.h";

bool spki_is_library(const spki_index *index, const char *name)
{
    return spki_listed(index->source, name, libraries);
}

void spki_open_to(spki_index *index, const char *name)
{
    const spki_openness openness = spki_is_library(index, name) ? OPEN_TO_LIBRARIES : OPEN_TO_ALL;
    if (openness > index->scope->openness)
        index->scope->openness = openness;
}

static void note_unread(spki_index *index, const char *name)
{
    if (!index->unread && !spki_is_library(index, name))
        index->unread = name;
}

/* Its tokens all take the place of `at`, in the source's own text. False if it is being read. */
static bool index_other(spki_index *index, const spki_source *other, const spki_token *at)
{
    int depth = 0;
    for (const spki_reading *outer = index->reading; outer; outer = outer->outer)
        if (outer->file == other || ++depth > SPKI_MAX_NESTING)
            return false;
    spki_token *tokens = spki_new(index->source, (size_t)other->token_count, sizeof *tokens);
    for (int i = 0; i < other->token_count; i++)
        tokens[i] = (spki_token){other->tokens[i].kind, other->tokens[i].text, at->begin, at->end,
                                 at->line};
    spki_index_fortran_lines(index, other, tokens);
    return true;
}

/* A statement that is not understood may be a declaration, as when a macro gives its type. */
bool spki_index_included(spki_index *index, const spki_token *at, const char *quoted)
{
    const char *name = spki_unquoted(index->source, quoted);
    const spki_source *file = spki_is_library(index, name)
                                  ? NULL
                                  : spki_read_included(index, index->reading->file, quoted);
    const spki_scope *scope = index->scope;
    const bool had_actions = scope->has_actions;
    const bool is_read = file && index_other(index, file, at) && scope->has_actions == had_actions;
    if (!is_read)
        note_unread(index, name);
    return is_read;
}

spki_scope *spki_module(spki_index *index, const spki_token *name)
{
    spki_scope **module = spki_find(index, &index->modules, name->text), *user = index->scope;
    const spki_source *file = module || spki_is_library(index, name->text)
                                  ? NULL
                                  : spki_read_module_source(index, name->text);
    if (file) {
        module = spki_enter(index, &index->modules, name->text, sizeof(void *));
        index->scope = index->marks[0].scope;
        (void)index_other(index, file, name);
        spki_move_to(index, name, user);
        if (*module && (*module)->has_actions)
            *module = NULL;
    }
    if (!module || !*module)
        note_unread(index, name->text);
    return module ? *module : NULL;
}
