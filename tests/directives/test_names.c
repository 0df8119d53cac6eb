#include <string.h>

#include "tests/directives/snippets.h"
#include "tests/harness.h"

/* `expected` is the kind, then the type, the rank and whatever else holds. */
static void check(spki_source *source, const char *text, const char *expected)
{
    static const char *const kinds[] = {"unknown", "constant", "scalar",  "array",
                                        "pointer", "pure",     "function"};
    spki_name name = spki_look_up(source, snippet_span(source).begin, text);
    const struct {
        bool holds;
        const char *word;
    } facts[] = {{name.type != NULL, name.type},
                 {name.rank > 0, spki_printed(source, "%d", name.rank)},
                 {name.is_integer, name.is_unsigned ? "natural" : "whole"},
                 {name.row_pointers, "rows"},
                 {name.assumed_size, "assumed"},
                 {name.is_local, "local"},
                 {name.is_read_only, "const"},
                 {name.is_volatile, "volatile"},
                 {name.may_alias, "alias"}};
    const char *found = kinds[name.kind];
    for (size_t k = 0; k < sizeof facts / sizeof *facts; k++)
        if (facts[k].holds)
            found = spki_printed(source, "%s %s", found, facts[k].word);
    test_case("%s is \"%s\", not \"%s\"", text, found, expected);
    CHECK(strcmp(found, expected) == 0);
}

TEST(names, c_declarations)
{
    const char *text = "typedef double real, row[4];\n"
                       "enum { RED = 1, GREEN };\n"
                       "static float grid[8][8], x;\n"
                       "void f(size_t n, const real *restrict a, double (*b)[n], double **c,\n"
                       "       row d[restrict]) {\n"
                       "    long x, y, *p = &y;\n"
                       "    double own[3], lent[3];\n"
                       "    volatile unsigned char v;\n"
                       "    g(lent, own[0] * d[0][0] * a[0]);\n"
                       "    { int inner; }\n"
                       "    for (int gone = 0; gone < 3; gone++) x++;\n"
                       "    for (idx_t i = 0; i < 3; i++) {\n"
                       "#pragma oat from\n"
                       "#pragma oat to\n"
                       "        int late;\n"
                       "    }\n"
                       "}\n";
    spki_source *source = snippet(LANGUAGE_C, text);
    check(source, "GREEN", "constant int whole const");
    check(source, "grid", "array float 2 alias");
    check(source, "n", "scalar size_t natural local");
    check(source, "a", "pointer real 1 local const");
    check(source, "b", "pointer double 2 local alias");
    check(source, "c", "pointer double 2 rows local alias");
    check(source, "d", "pointer double 2 local");
    check(source, "x", "scalar long whole local");
    check(source, "y", "scalar long whole local alias");
    check(source, "own", "array double 1 local");
    check(source, "lent", "array double 1 local alias");
    check(source, "v", "scalar unsigned char natural local volatile");
    check(source, "i", "scalar idx_t local");
    check(source, "inner", "unknown alias");
    check(source, "gone", "unknown alias");
    check(source, "late", "unknown alias");
}

TEST(names, c_of_1989_and_under_conditions)
{
    const char *text = "#ifndef N\n"
                       "#define N 10\n"
                       "#endif\n"
                       "#ifdef SINGLE\n"
                       "float t;\n"
                       "#else\n"
                       "double t;\n"
                       "#endif\n"
                       "double sqrt();\n"
                       "f(a, n, m) double a[]; int n; {\n"
                       "    register i;\n"
                       "#pragma oat from\n"
                       "#pragma oat to\n"
                       "}\n";
    spki_source *source = snippet(LANGUAGE_C, text);
    check(source, "N", "constant int whole const");
    check(source, "t", "scalar alias");
    check(source, "sqrt", "pure");
    check(source, "a", "pointer double 1 local alias");
    check(source, "m", "scalar int whole local");
    check(source, "i", "scalar int whole local");
}

TEST(names, c_functions_are_pure_if_they_read_only_their_arguments)
{
    const char *text =
        "double g, outside(double);\n"
        "static inline double square(double x) { double y = x; return fabs(x * y); }\n"
        "double reads(double x) { return x + g; }\n"
        "double counts(void) { static int n; return n++; }\n"
        "double follows(double *p) { return *p; }\n"
        "double calls(double x) { return square(x) + outside(x); }\n"
        "void f(void) {\n"
        "#pragma oat from\n"
        "#pragma oat to\n"
        "}\n";
    spki_source *source = snippet(LANGUAGE_C, text);
    check(source, "square", "pure");
    check(source, "powf", "pure");
    check(source, "reads", "function");
    check(source, "counts", "function");
    check(source, "follows", "function");
    check(source, "calls", "function");
    check(source, "outside", "function");
}

TEST(names, fortran_77)
{
    const char *text = "      SUBROUTINE S(A, N, G)\n"
                       "      IMPLICIT REAL*8 (A-H, O-Z)\n"
                       "      PARAMETER (M = 4)\n"
                       "      DIMENSION A(N, *)\n"
                       "      COMPLEX*16 Z\n"
                       "      COMMON /B/ C(M), K\n"
                       "      SQ(X) = X * X\n"
                       "      AT(I) = C(I)\n"
                       "!OAT$ from\n"
                       "!OAT$ to\n"
                       "      SUM = SUM + F(SQRT(T))\n"
                       "      END\n";
    spki_source *source = snippet(LANGUAGE_FIXED_FORM, text);
    check(source, "a", "array REAL(8) 2 assumed local");
    check(source, "n", "scalar integer whole local");
    check(source, "m", "constant integer whole const");
    check(source, "z", "scalar COMPLEX(8) local");
    check(source, "c", "array REAL(8) 1");
    check(source, "sq", "pure");
    check(source, "at", "function");
    check(source, "sum", "scalar REAL(8) local");
    check(source, "sqrt", "pure");
    check(source, "f", "function");
}

TEST(names, fortran_modules_and_hosts)
{
    const char *text = "module m\n"
                       "  real(kind=8), allocatable, target :: u(:, :)\n"
                       "  real, private :: secret\n"
                       "  integer :: old, count\n"
                       "contains\n"
                       "  elemental real function twice(x)\n"
                       "    real, intent(in) :: x\n"
                       "    twice = 2 * abs(x)\n"
                       "  end function\n"
                       "  pure function peeks(i) result(y)\n"
                       "    y = u(i, 1)\n"
                       "  end function peeks\n"
                       "end module\n"
                       "program p\n"
                       "  use m, new => old\n"
                       "  implicit none\n"
                       "  double precision :: h, w\n"
                       "contains\n"
                       "  subroutine s(a)\n"
                       "    real, dimension(:), intent(in) :: a\n"
                       "    associate (v => w)\n"
                       "!OAT$ from\n"
                       "!OAT$ to\n"
                       "    end associate\n"
                       "  end subroutine\n"
                       "end\n";
    spki_source *source = snippet(LANGUAGE_FREE_FORM, text);
    check(source, "u", "array real(kind=8) 2 alias");
    check(source, "secret", "unknown alias");
    check(source, "new", "scalar integer whole");
    check(source, "old", "unknown alias");
    check(source, "count", "scalar integer whole");
    check(source, "twice", "pure");
    check(source, "peeks", "function");
    check(source, "h", "scalar double precision");
    check(source, "a", "array real 1 local const");
    check(source, "v", "unknown alias");
    check(source, "w", "scalar double precision alias");
}

TEST(names, another_files_module_may_declare_anything)
{
    const char *text = "subroutine s\n"
                       "  use elsewhere\n"
                       "  integer i\n"
                       "!OAT$ from\n"
                       "!OAT$ to\n"
                       "  scale(i) = max(vx(i), t)\n"
                       "end\n";
    spki_source *source = snippet(LANGUAGE_FREE_FORM, text);
    check(source, "i", "scalar integer whole local");
    check(source, "vx", "unknown alias");
    check(source, "t", "unknown alias");
    check(source, "scale", "unknown alias");
    check(source, "max", "pure");
}

TEST(names, fresh_names_are_new)
{
    spki_source *source = snippet(LANGUAGE_FREE_FORM, "T = t_2\n");
    CU_ASSERT_STRING_EQUAL(spki_fresh_name(source, "t"), "t_3");
    CU_ASSERT_STRING_EQUAL(spki_fresh_name(source, "u"), "u");
    CU_ASSERT_STRING_EQUAL(spki_fresh_name(source, "u"), "u_2");
}
