#include "tuner/directives/syntax/operators.h"

#include <strings.h>

static const spki_operator c_binary[] = {{",", ",", BINDS_COMMA},
                                         {"=", "=", BINDS_ASSIGN},
                                         {"+=", "+=", BINDS_ASSIGN},
                                         {"-=", "-=", BINDS_ASSIGN},
                                         {"*=", "*=", BINDS_ASSIGN},
                                         {"/=", "/=", BINDS_ASSIGN},
                                         {"%=", "%=", BINDS_ASSIGN},
                                         {"&=", "&=", BINDS_ASSIGN},
                                         {"|=", "|=", BINDS_ASSIGN},
                                         {"^=", "^=", BINDS_ASSIGN},
                                         {"<<=", "<<=", BINDS_ASSIGN},
                                         {">>=", ">>=", BINDS_ASSIGN},
                                         {"||", "||", BINDS_OR},
                                         {"&&", "&&", BINDS_AND},
                                         {"|", "|", BINDS_BIT_OR},
                                         {"^", "^", BINDS_BIT_XOR},
                                         {"&", "&", BINDS_BIT_AND},
                                         {"==", "==", BINDS_EQUAL},
                                         {"!=", "!=", BINDS_EQUAL},
                                         {"<", "<", BINDS_COMPARE},
                                         {"<=", "<=", BINDS_COMPARE},
                                         {">", ">", BINDS_COMPARE},
                                         {">=", ">=", BINDS_COMPARE},
                                         {"<<", "<<", BINDS_SHIFT},
                                         {">>", ">>", BINDS_SHIFT},
                                         {"+", "+", BINDS_ADD},
                                         {"-", "-", BINDS_ADD},
                                         {"*", "*", BINDS_MULTIPLY},
                                         {"/", "/", BINDS_MULTIPLY},
                                         {"%", "%", BINDS_MULTIPLY},
                                         {0}};

static const spki_operator c_prefix[] = {
    {"+", "+", BINDS_PREFIX},           {"-", "-", BINDS_PREFIX},
    {"!", "!", BINDS_PREFIX},           {"~", "~", BINDS_PREFIX},
    {"*", "*", BINDS_PREFIX},           {"&", "&", BINDS_PREFIX},
    {"++", "++", BINDS_PREFIX},         {"--", "--", BINDS_PREFIX},
    {"sizeof", "sizeof", BINDS_PREFIX}, {0}};

static const spki_operator fortran_binary[] = {{"=", "=", BINDS_ASSIGN},
                                               {".eqv.", ".eqv.", BINDS_CHOICE},
                                               {".neqv.", ".neqv.", BINDS_CHOICE},
                                               {"||", ".or.", BINDS_OR},
                                               {"&&", ".and.", BINDS_AND},
                                               {"==", "==", BINDS_COMPARE},
                                               {"!=", "/=", BINDS_COMPARE},
                                               {"<", "<", BINDS_COMPARE},
                                               {"<=", "<=", BINDS_COMPARE},
                                               {">", ">", BINDS_COMPARE},
                                               {">=", ">=", BINDS_COMPARE},
                                               {"==", ".eq.", BINDS_COMPARE},
                                               {"!=", ".ne.", BINDS_COMPARE},
                                               {"<", ".lt.", BINDS_COMPARE},
                                               {"<=", ".le.", BINDS_COMPARE},
                                               {">", ".gt.", BINDS_COMPARE},
                                               {">=", ".ge.", BINDS_COMPARE},
                                               {"//", "//", BINDS_SHIFT},
                                               {"+", "+", BINDS_ADD},
                                               {"-", "-", BINDS_ADD},
                                               {"*", "*", BINDS_MULTIPLY},
                                               {"/", "/", BINDS_MULTIPLY},
                                               {"**", "**", BINDS_POWER},
                                               {0}};

static const spki_operator fortran_prefix[] = {
    {"+", "+", BINDS_ADD}, {"-", "-", BINDS_ADD}, {"!", ".not.", BINDS_BIT_OR}, {0}};

static const spki_operator *find(const spki_operator *table, const char *text)
{
    for (; table->symbol; table++)
        if (strcasecmp(table->symbol, text) == 0 || strcasecmp(table->written, text) == 0)
            return table;
    return NULL;
}

const spki_operator *spki_binary_operator(const spki_source *source, const char *text)
{
    return find(source->language == LANGUAGE_C ? c_binary : fortran_binary, text);
}

const spki_operator *spki_prefix_operator(const spki_source *source, const char *text)
{
    return find(source->language == LANGUAGE_C ? c_prefix : fortran_prefix, text);
}
