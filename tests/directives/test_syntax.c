#include <string.h>

#include "tests/directives/snippets.h"
#include "tests/harness.h"

#define C LANGUAGE_C
#define FREE LANGUAGE_FREE_FORM
#define FIXED LANGUAGE_FIXED_FORM

static bool note_kind(const spki_stmt *stmt, void *context)
{
    char *end = strchr(context, '\0');
    if (stmt->kind == STMT_JUMP)
        *end = stmt->name[0];
    else
        *end = "EDLWIBJ#?"[stmt->kind];
    return true;
}

static void check_text(const char *text, const char *expected)
{
    test_case("wrote\n%s\ninstead of\n%s", text, expected);
    CHECK(strcmp(text, expected) == 0);
}

/* `kinds` has a letter for each statement, parents first: Expression, Declare, Loop, While, If,
 * Block, # for a directive, ? if opaque, or a jump's initial. With no `written`, it is the text. */
static void check(spki_language language, const char *text, const char *kinds, const char *written)
{
    spki_source *source = snippet(language, text);
    spki_body body = spki_parse_body(source, snippet_span(source));
    char found[64] = "";
    spki_visit_stmts(body, note_kind, found);
    test_case("%s\nread as %s", text, found);
    CHECK(strcmp(found, kinds) == 0);
    check_text(snippet_text(source, body), written ? written : text);
}

TEST(syntax, c_expressions_come_back_as_written)
{
    check(C, "x = a - (b - c) * -d / (e + f) % g;\n", "E", NULL);
    check(C, "p->q[i].r += (*s).t ? *u++ : (double)v[i][j], w <<= 2;\n", "E", NULL);
    check(C, "x = (real_t *)y + (size_t)n * sizeof(double) + (N) - 1;\n", "E", NULL);
    check(C, "x = a && b || - -c + 1 << 2;\n", "E", "x = (a && b) || (-(-c) + 1) << 2;\n");
    check(C, "x = std::sqrt(double(i) + static_cast<float>(j));\n", "E",
          "x = std::sqrt((double)(i) + (float)(j));\n");
}

TEST(syntax, c_loops_count_in_any_spelling)
{
    check(C, "for (size_t i = 0; n > i; i = i + 2) x++;", "LE",
          "for (size_t i = 0; i < n; i += 2)\n x++;\n");
    check(C, "for (int i = n; i >= 0; i -= s) { x++; }", "LE",
          "for (int i = n; i >= 0; i -= s)\n x++;\n");
    check(C, "for (i = n; i != 0; --i) ;", "L", "for (i = n; i != 0; i--) {\n}\n");
    check(C, "for (i = 1; i < n; i *= 2)\n x++;\n", "WE", NULL);
    check(C, "for (i = 0; i < n - i; i++)\n x++;\n", "WE", NULL);
    check(C, "for (double t = 0; t < 1; t++) x++;", "BDWE",
          "{\n double t = 0;\n for (; t < 1; t++)\n  x++;\n}\n");
    check(C,
          "#pragma omp parallel for private(j)\n"
          "for (i = 0; i < n; i++) {\n"
          " #pragma omp atomic\n"
          " x++;\n"
          "}\n",
          "L#E", NULL);
}

TEST(syntax, c_statements)
{
    check(C, "const double a = 1, *restrict p = &b, t[2] = {0, 1};", "DDD",
          "const double a = 1;\nconst double *restrict p = &b;\nconst double t[2] = {0, 1};\n");
    check(C, "if (a)\n break;\nelse if (b)\n continue;\nelse\n return 1;\n", "IbIcr", NULL);
    check(C, "double t[DIM];\nclear(t, sizeof(t));\n", "DE", NULL);
    check(C, "if (a) { if (b) x++; } else y++;", "IIEE",
          "if (a) {\n if (b)\n  x++;\n} else {\n y++;\n}\n");
    check(C, "do {\n x++;\n} while (x < 3);\nwhile (y)\n y--;\n", "WEWE", NULL);
}

TEST(syntax, c_that_is_not_understood_is_opaque_but_shows_its_jumps)
{
    check(C, "static int calls;\ndouble t[n];\nk<<<1, 2>>>(x);\nA(i) = 0;\n", "?\??\?", NULL);
    check(C, "switch (k) {\ncase A: x++; break;\ndefault: y++;\n}\n", "?", NULL);
    check(C, "switch (k) { case 1: continue; }\n", "g", NULL);
    check(C, "EACH(i) if (a) x++; else y++;\nz++;\n", "?E", NULL);
    check(C, "for (;;) STEP(i) x++;\nz++;\n", "?", NULL);
    check(C, "return (pair){1, 2};\n", "g", NULL);
    check(C, "again: x++;\ngoto again;\n", "gg", NULL);
    check(C, "#ifdef A\nx++;\n#else\ny++;\n#endif\nz++;\n", "?E", NULL);
    check(C, "#ifdef A\nif (a) {\n#else\nif (b) {\n#endif\n}\n", "?", NULL);
}

TEST(syntax, macros_hide_nothing)
{
    check(C,
          "#define N 100\n"
          "#define M N+1\n"
          "#define a(i, j) a[(i)*N+(j)]\n"
          "#pragma oat from\n"
          "a(i, j + 1) = 2 * M;",
          "E", "a[(i) * N + (j + 1)] = 2 * N + 1;\n");
    check(C, "#define TWICE(x) (2 * (x))\n#pragma oat from\ny = TWICE(TWICE(1));", "E",
          "y = (2 * ((2 * 1)));\n");
    check(C,
          "#ifndef N\n"
          "#define N (4 * 8)\n"
          "#endif\n"
          "#ifndef LO\n"
          "#define LO(a, b) ((a) < (b) ? (a) : (b))\n"
          "#endif\n"
          "#pragma oat from\n"
          "x = LO(N, y);",
          "E", "x = LO(N, y);\n");
    check(C, "#ifdef A\n#define N n\n#else\n#define N 3\n#endif\n#pragma oat from\nx = N;", "?",
          "x = N;\n");
    check(C, "#define x (x + 1)\n#pragma oat from\ny = x;", "?", "y = x;\n");
    check(C, "#define BOTH x++; asm(\"\");\n#pragma oat from\nBOTH y++;", "?", "BOTH y++;\n");
    check(FREE, "#define AT(i) a(i + 1)\n!OAT$ from\nAT(j) = at\n", "E", "a(j + 1) = at\n");
}

TEST(syntax, fortran_expressions_come_back_as_written)
{
    check(FREE, "x = -a**2**k + (b - c) * (-d) / e%f(i)%g\n", "E", NULL);
    check(FREE, "a(:, 2:n:2, k:) = sum(b, dim=1) + [1, 2] * (0.0, 1.0)\n", "E", NULL);
    check(FREE, "t = .NOT.a.lt.b.and.c.NE.1.or.(/1,2/)==d\n", "E",
          "t = .not. a < b .and. c /= 1 .or. [1, 2] == d\n");
    check(FREE, "x = a * -b\nprint *, x\n", "?\?", NULL);
}

TEST(syntax, fortran_loops)
{
    check(FIXED, "      DO 10 J=1,N\n      DO 10, I=N,1,-1\n   10 A(I,J)=0\n      X=1\n", "LLEE",
          "do J = 1, N\n do I = N, 1, -1\n  A(I, J) = 0\n end do\nend do\nX = 1\n");
    check(FREE, "do 20 i=1,n\ndo 10 j=1,n\n10 continue\n20 enddo\n", "LL",
          "do i = 1, n\n do j = 1, n\n end do\nend do\n");
    check(FREE, "do while (x < 1)\n do\n  if (y > 0) exit\n  call f(y)\n end do\nend do\n", "WWIbE",
          NULL);
    check(FREE, "a: do i=1,n\nb: do j=1,n\ncycle b\nexit a\nend do b\nend do a\n", "LLcg",
          "do i = 1, n\n do j = 1, n\n  cycle\n  exit a\n end do\nend do\n");
    check(FREE, "do concurrent (i = 1:n)\na(i) = 0\nend do\ndo = 1\n", "?E", NULL);
}

TEST(syntax, fortran_openmp_lines_belong_to_the_loop)
{
    check(FREE, "!$omp parallel do private(j)\ndo i=1,n\nenddo\n", "L",
          "!$omp parallel do private(j)\ndo i = 1, n\nend do\n!$omp end parallel do\n");
    check(FREE,
          "!$omp parallel\n"
          "!$omp do\n"
          "do i = 1, n\n"
          "end do\n"
          "!$omp end do nowait\n"
          "!$omp end parallel\n",
          "L", NULL);
    check(FREE,
          "!$omp parallel\n"
          "!$omp do\n"
          "do i = 1, n\n"
          "end do\n"
          "!$omp end do\n"
          "x = 1\n"
          "!$omp end parallel\n",
          "#LE#", NULL);
}

TEST(syntax, fortran_statements)
{
    check(FREE, "if (a) then\n x = 1\nelse if (b) then\n return\nelse\n stop 1\nend if\n", "IEIrs",
          NULL);
    check(FREE, "block\n real(8) :: t\n t = 1\nend block\n", "BDE", NULL);
    check(FREE, "block\nreal :: t = 0\nend block\n", "?", NULL);
    check(FREE, "select case (k)\ncase (1)\nx = 1\nend select\nwhere (a > 0) a = 0\n", "?\?", NULL);
    check(FREE, "go to 10\nread (5, *, end=10) x\n10 x = 1\nif (x) 10, 20, 30\n", "gggg", NULL);
}

static const char *repeated(const char *head, const char *part, int count, const char *tail)
{
    char *text = TEST_ARRAY(char, strlen(head) + count * strlen(part) + strlen(tail) + 1);
    char *end = stpcpy(text, head);
    for (int k = 0; k < count; k++)
        end = stpcpy(end, part);
    stpcpy(end, tail);
    return text;
}

TEST(syntax, long_c_lines_break_after_operators)
{
    const char *sum = repeated("x = y", " + aaaaaaaaaa[i + 1] * b", 5, ";");
    check(C, sum, "E",
          "x = y + aaaaaaaaaa[i + 1] * b + aaaaaaaaaa[i + 1] * b + aaaaaaaaaa[i + 1] * b +\n"
          " aaaaaaaaaa[i + 1] * b + aaaaaaaaaa[i + 1] * b;\n");
}

TEST(syntax, parts_of_statements_and_excesses_are_refused)
{
    CHECK(snippet_is_refused(C, "for (;;) { x++;", "whole statement"));
    CHECK(snippet_is_refused(C, "x++; }", "whole statement"));
    CHECK(snippet_is_refused(FREE, "do i = 1, n\nx = 1\n", "whole statement"));
    CHECK(snippet_is_refused(C, repeated("x = ", "- ", 300, "1;"), "nested more than 200"));
    CHECK(snippet_is_refused(FREE, repeated("", "do\n", 300, ""), "nested more than 200"));
    CHECK(snippet_is_refused(C, repeated("x = 1", "+1", 5000, ";"), "more than 4000 operations"));
    CHECK(snippet_is_refused(C, "#define D(x) x x x x x x x x\nD(D(D(D(D(D(D(D(y))))))));",
                             "macros expand to more than"));
}

TEST(syntax, constants_fold_and_names_are_found)
{
    spki_source *source = snippet(C, "x = 2 * i - i; { y = i; int i = 0; z = i; }");
    spki_body body = spki_parse_body(source, snippet_span(source));
    const spki_expr *i = spki_name_expr(source, source->tokens, "i");
    const spki_expr *one = spki_integer_expr(source, source->tokens, 1);
    const spki_expr *next = spki_folded_expr(source, i, "+", one);
    CHECK(spki_same_expr(source, spki_folded_expr(source, next, "-", one), i));
    CHECK(spki_body_mentions(source, body, "z") && !spki_body_mentions(source, body, "Z"));
}

TEST(syntax, a_built_fortran_loop_keeps_its_declarations_in_blocks)
{
    spki_source *source = snippet(FREE, "x = 1\n");
    const spki_expr *n = spki_name_expr(source, source->tokens, "n");
    const spki_expr *two = spki_integer_expr(source, source->tokens, 2);
    spki_stmt *t =
        spki_declare_stmt(source, n->at, "real", "t", spki_binary_expr(source, n, "%", two));
    spki_stmt *loop = spki_loop_stmt(source, "i", two, "<", n, two, spki_body_of(source, t));
    loop->type = "integer";
    check_text(snippet_text(source, spki_body_of(source, loop)),
               "block\n integer :: i\n do i = 2, n - 1, 2\n  block\n   real :: t\n"
               "   t = mod(n, 2)\n  end block\n end do\nend block\n");
}
