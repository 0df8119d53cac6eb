/* The translator's lexers and its output. */
#include <string.h>

#include "lib/core/memory.h"
#include "tests/harness.h"
#include "tuner/directives/text/code.h"
#include "tuner/directives/translate.h"

typedef struct {
    spki_language language;
    const char *text, *expected;
} example;

typedef void printer(spki_source *source, FILE *out);

static void load_and_print(spki_source *source, const char *text, printer *print)
{
    jmp_buf on_error;
    source->on_error = &on_error;
    if (setjmp(on_error) == 0) {
        spki_source_load(source, text, strlen(text));
        print(source, source->messages);
    }
    source->on_error = NULL;
}

/* What is printed includes any messages. */
static void check_examples(const example *examples, int count, printer *print)
{
    enum { ROOM = 4096 };
    for (const example *e = examples; e < examples + count; e++) {
        char *printed = TEST_ARRAY(char, ROOM);
        spki_source source = {"in", e->language, .messages = fmemopen(printed, ROOM, "w")};
        REQUIRE(source.messages != NULL);
        load_and_print(&source, e->text, print);
        fclose(source.messages);
        spki_source_release(&source);
        test_case("%s", printed);
        CHECK(strcmp(printed, e->expected) == 0);
    }
}

/* A label ends with a colon, a directive's opening is in brackets, and a break is a bar. */
static void print_tokens(spki_source *source, FILE *out)
{
    for (const spki_token *t = source->tokens; t->kind != TOKEN_END; t++)
        if (t->kind >= TOKEN_OAT)
            fprintf(out, "[%s] ", t->text);
        else
            fprintf(out, "%s%s ", t->kind == TOKEN_BREAK ? "|" : t->text,
                    t->kind == TOKEN_LABEL ? ":" : "");
}

#define TO_COLUMN_72 "                                                               "

TEST(text, tokens_survive_comments_and_continuation)
{
    static const example examples[] = {
        {LANGUAGE_C, "\xEF\xBB\xBF# pragma OAT a /*\r\n*/ b\\\r\nc 1.and.x // d",
         "[#pragma OAT] a bc 1 .and. x | "},
        {LANGUAGE_C, "#pragma oat a &\n#pragma oat b\n#pragma oat & c\n#pragma oats\n",
         "[#pragma oat] a b c | [#pragma] oats | "},
        {LANGUAGE_C, "k<<<1'000,1e-3>>>(R\"x(\n#pragma oat)\")x\",'\\'');/*\n#pragma oat*/",
         "k <<< 1'000 , 1e-3 >>> ( R\"x(\n#pragma oat)\")x\" , '\\'' ) ; "},
        {LANGUAGE_C, "#if 0\n#if X\n#pragma oat\n#else\ndon't\n#endif\n#else\na\n#endif\n",
         "[#] if 0 | [#] else | a [#] endif | "},
        {LANGUAGE_C, "#if 1\na\n#else\nb\n#endif\nc", "[#] if 1 | a [#] else | [#] endif | c "},
        {LANGUAGE_FREE_FORM, "10 if(1.eq.2)x=1.d0*2_8; y='a!&\n! c\n &''b' ! d\n",
         "10: if ( 1 .eq. 2 ) x = 1.d0 * 2_8 | y = 'a!''b' | "},
        {LANGUAGE_FREE_FORM, "!$omp do &\n!$OMP& private(i)\n!ABC-LIB$ a\n!oat$ & b\n!$Id$\n!$ n=1",
         "[!$omp] do private ( i ) | [!ABC-LIB$] a b | [!$] n = 1 | "},
        {LANGUAGE_FIXED_FORM, "C$OMP DO\n*$OMP+ORDERED\nC IT'S\n 1 0  FORMAT(4HIT'S)\n\tA=\n\t1B\n",
         "[!$OMP] DO ORDERED | 10: FORMAT ( 4HIT'S ) | A = B | "},
        {LANGUAGE_FIXED_FORM, "      A=1" TO_COLUMN_72 "SUB00010\n     !+2\n", "A = 1 + 2 | "},
        {LANGUAGE_FREE_FORM, "x = &\n\t!OAT$ a\n 1\n",
         "in:2:2: error: expected the rest of the statement, found a directive\n"
         "    2 | \t!OAT$ a\n      | \t^\n"}};
    check_examples(examples, SPKI_COUNT(examples), print_tokens);
}

/* Replaces each tuning directive by a call with its one word, twice, in a string. */
static void print_edited(spki_source *source, FILE *out)
{
    for (const spki_token *t = source->tokens; t->kind != TOKEN_END; t++)
        if (t->kind == TOKEN_OAT) {
            spki_code code = {.source = source, .origin = t->line};
            const char *word = t[1].text;
            spki_emit(&code, "f(%s)",
                      spki_literal(source, spki_printed(source, "%s'%s\\", word, word)));
            spki_replace(&code, t->begin, t[2].end);
            if (source->language == LANGUAGE_C)
                spki_require(source, "#include <f.h>");
        }
    spki_write_edited(source, out);
}

TEST(text, edits_keep_lines_columns_and_feature_macros)
{
    static const example examples[] = {
        {LANGUAGE_C, "#define _GNU_SOURCE\n#define n 1\n#ifdef X\n#pragma oat a\n  x;\n#endif\ny;",
         "#line 1 \"in\"\n#define _GNU_SOURCE\n#include <f.h>\n#line 2\n#define n 1\n#ifdef X\n"
         "  f(\"a'a\\\\\")\n  x;\n#endif\n#line 7 \"in\"\ny;\n"},
        {LANGUAGE_FIXED_FORM, "!OAT$ abcdefghijklmnopqrstuvwxyzABCDEFGH\n      END\n",
         "# 1 \"in\"\n      f('abcdefghijklmnopqrstuvwxyzABCDEFGH''abcdefghijklmnopqrstuvw'//\n"
         "     &    'xyzABCDEFGH'//achar(92)//'')\n# 2 \"in\"\n      END\n"}};
    check_examples(examples, SPKI_COUNT(examples), print_edited);
}

TEST(text, a_failed_allocation_ends_the_translation)
{
    spki_source source = {.path = "in", .messages = stderr};
    spki_products products;
    test_fail_allocation(1);
    CHECK_STATUS(spki_translate(&source, "x", 1, "out", &products), SPK_OUT_OF_MEMORY);
    CHECK(products.count == 0);
    spki_source_release(&source);
}
