/* Making trees, walking them, and making new ones from them. */
#ifndef SPKI_DIRECTIVES_BUILD_H
#define SPKI_DIRECTIVES_BUILD_H

#include "tuner/directives/syntax/tree.h"

/* A new expression takes its `at` from its first operand, unless it is given one. */
const spki_expr *spki_expr_of(spki_source *source, const spki_token *at, spki_expr_kind kind,
                              const char *text, int count, const spki_expr *const *operand);
const spki_expr *spki_name_expr(spki_source *source, const spki_token *at, const char *name);
const spki_expr *spki_literal_expr(spki_source *source, const spki_token *at, const char *text);
const spki_expr *spki_integer_expr(spki_source *source, const spki_token *at, long value);
const spki_expr *spki_prefix_expr(spki_source *source, const char *symbol, const spki_expr *a);
const spki_expr *spki_cast_expr(spki_source *source, const char *type, const spki_expr *a);
const spki_expr *spki_call_expr(spki_source *source, const spki_token *at, const char *function,
                                int count, const spki_expr *const *argument);

/* In Fortran, a % b is written as mod(a, b). */
const spki_expr *spki_binary_expr(spki_source *source, const spki_expr *a, const char *symbol,
                                  const spki_expr *b);

/* An integer a + b, a - b, a * b or a / b, with constants folded and with no + 0 or * 1. */
const spki_expr *spki_folded_expr(spki_source *source, const spki_expr *a, const char *symbol,
                                  const spki_expr *b);

/* A new statement maps to the line of its first expression, or of `at`. Callers may fill in more
 * of it, until it is part of a tree. */
spki_stmt *spki_stmt_of(spki_source *source, const spki_token *at, spki_stmt_kind kind);
spki_stmt *spki_copy_stmt(spki_source *source, const spki_stmt *stmt);
spki_stmt *spki_assign_stmt(spki_source *source, const spki_expr *target, const spki_expr *value);
spki_stmt *spki_declare_stmt(spki_source *source, const spki_token *at, const char *type,
                             const char *name, const spki_expr *value);
spki_stmt *spki_loop_stmt(spki_source *source, const char *index, const spki_expr *first,
                          const char *relation, const spki_expr *limit, const spki_expr *step,
                          spki_body body);
spki_stmt *spki_if_stmt(spki_source *source, const spki_expr *condition, spki_body body,
                        spki_body otherwise);
spki_stmt *spki_block_stmt(spki_source *source, const spki_token *at, spki_body body);

/* Append only to a body that began as {0} or came from spki_body_of, and not to two copies of one.
 */
spki_body spki_body_of(spki_source *source, const spki_stmt *stmt);
void spki_append(spki_source *source, spki_body *body, const spki_stmt *stmt);
void spki_append_body(spki_source *source, spki_body *body, spki_body more);

/* Visits go in the order of the text, parents first. A visitor returns whether to go inside. A
 * loop's index and a declared name are not expressions, and opaque statements have none. */
typedef bool spki_expr_visitor(const spki_expr *expr, void *context);
typedef bool spki_stmt_visitor(const spki_stmt *stmt, void *context);
void spki_visit_expr(const spki_expr *expr, spki_expr_visitor *visit, void *context);
void spki_visit_exprs(spki_body body, spki_expr_visitor *visit, void *context);
void spki_visit_stmts(spki_body body, spki_stmt_visitor *visit, void *context);

/* A rewriter sees parents first. It returns a replacement, which is final, or NULL to keep the
 * node and have its operands rewritten. */
typedef const spki_expr *spki_rewriter(const spki_expr *expr, void *context);
const spki_expr *spki_rewrite_expr(spki_source *source, const spki_expr *expr,
                                   spki_rewriter *rewrite, void *context);

const spki_expr *spki_ungrouped(const spki_expr *expr);

bool spki_is_operator(const spki_expr *expr, spki_expr_kind kind, const char *symbol);

/* Whether it is an assignment or an increment. */
bool spki_is_store(const spki_expr *expr);

/* Whether it is `name`, with or without parentheses. */
bool spki_is_name(const spki_source *source, const spki_expr *expr, const char *name);

/* Parentheses make no difference. NULL equals NULL alone. */
bool spki_same_expr(const spki_source *source, const spki_expr *a, const spki_expr *b);

/* Whether it is made of integer literals and + - * / alone, within the range of an int. */
bool spki_integer_value(const spki_expr *expr, long *value);

bool spki_mentions(const spki_source *source, const spki_expr *expr, const char *name);

/* Counts loop indices, declared names and the words of opaque statements too. */
bool spki_body_mentions(const spki_source *source, spki_body body, const char *name);

#endif
