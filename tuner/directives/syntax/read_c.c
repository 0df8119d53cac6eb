/* C's statements. The end of each is found first, so that one not understood can be passed over. */
#include <string.h>

#include "tuner/directives/syntax/c_types.h"
#include "tuner/directives/syntax/read.h"
#include "tuner/directives/syntax/write.h"

static bool read_statement(spki_reader *r, spki_body *body);

static spki_stmt *new_stmt(spki_reader *r, spki_stmt_kind kind, const char *name)
{
    spki_stmt *stmt = spki_stmt_of(r->source, spki_origin(r, r->cursor.at), kind);
    stmt->name = name;
    return stmt;
}

static bool read_statements(spki_reader *r, spki_body *body)
{
    while (r->cursor.at->kind != TOKEN_END && !spki_is_symbol(r->cursor.at, "}"))
        if (!read_statement(r, body))
            return false;
    return true;
}

/* The body of a loop or a branch, less its braces. */
static spki_body read_child(spki_reader *r)
{
    spki_body body = {0};
    const spki_token *end = r->stuck ? NULL : spki_after_c_statement(r->source, r->cursor.at, 0);
    for (const spki_token *line = r->cursor.at; spki_opens_directive(line);
         line = spki_after_line(line))
        r->is_torn |= line->kind == TOKEN_PREPROCESSOR;
    while (end && r->cursor.at < end && read_statement(r, &body))
        continue;
    if (r->cursor.at != end)
        spki_get_stuck(r);
    /* Without braces, nobody can tell where a statement that starts with a header's macro ends. */
    const spki_stmt *last = body.count > 0 ? body.stmt[body.count - 1] : NULL;
    if (last && (last->kind == STMT_OPAQUE || (last->kind == STMT_JUMP && last->name[0] == 'g')))
        r->is_torn |= !spki_among(r->source, last->span.begin, "goto switch");
    return body.count == 1 && body.stmt[0]->kind == STMT_BLOCK ? body.stmt[0]->body : body;
}

/* The parts of a type stay text, so none may name a variable. */
static void read_declaration(spki_reader *r, spki_body *body)
{
    const spki_token *first = r->cursor.at;
    spki_specifiers base = spki_read_specifiers(r->index, &r->cursor);
    const char *type = spki_joined(r->source, (spki_span){first, r->cursor.at});
    for (const spki_token *token = first; token < r->cursor.at; token++) {
        const spki_macro *macro = spki_macro_at(r->index, token, token->text);
        base.is_plain &= !macro || macro->kind == MACRO_TYPE;
    }
    do {
        const spki_token *stars = r->cursor.at;
        spki_declarator d = spki_read_declarator(&r->cursor, &base);
        if (!base.is_plain || !d.word || d.is_reference || d.is_nested || d.parameters ||
            !spki_is_constant_span(r, (spki_span){d.word + 1, r->cursor.at})) {
            spki_get_stuck(r);
            return;
        }
        spki_stmt *stmt = new_stmt(r, STMT_DECLARE, d.word->text);
        stmt->type = stars == d.word
                         ? type
                         : spki_printed(r->source, "%s %s", type,
                                        spki_joined(r->source, (spki_span){stars, d.word}));
        if (r->cursor.at > d.word + 1)
            stmt->shape = spki_joined(r->source, (spki_span){d.word + 1, r->cursor.at});
        if (spki_take_symbol(&r->cursor, "="))
            stmt->value = spki_parse_initialiser(r);
        spki_append(r->source, body, spki_spanning(r, first, stmt));
        first = r->cursor.at + 1;
    } while (spki_take_symbol(&r->cursor, ","));
    spki_need(r, ";");
}

static const spki_expr *read_up_to(spki_reader *r, const char *close)
{
    const spki_expr *expr = spki_is_symbol(r->cursor.at, close) ? NULL : spki_parse(r, BINDS_COMMA);
    spki_need(r, close);
    return expr;
}

static const spki_expr *read_condition(spki_reader *r)
{
    spki_need(r, "(");
    const spki_expr *expr = spki_parse(r, BINDS_COMMA);
    spki_need(r, ")");
    return expr;
}

static bool is(const spki_expr *expr, spki_expr_kind kind, const char *symbol)
{
    return expr->kind == kind && strcmp(expr->text, symbol) == 0;
}

static const spki_expr *negated(spki_source *source, const spki_expr *expr)
{
    long value = 0;
    return spki_integer_value(expr, &value) ? spki_integer_expr(source, expr->at, -value)
                                            : spki_prefix_expr(source, "-", expr);
}

/* What `change` adds to the index, or NULL. */
static const spki_expr *step_of(spki_source *source, const spki_expr *change, const char *index)
{
    if (change->count == 0 || !change->text || !spki_is_name(source, change->operand[0], index))
        return NULL;
    if (spki_listed(source, change->text, "++ --"))
        return spki_integer_expr(source, change->at, change->text[0] == '+' ? 1 : -1);
    if (change->kind != EXPR_ASSIGN)
        return NULL;
    const spki_expr *value = change->operand[1];
    if (spki_listed(source, change->text, "+= -="))
        return change->text[0] == '+' ? value : negated(source, value);
    value = spki_ungrouped(value);
    bool adds = is(value, EXPR_BINARY, "+");
    if (!is(change, EXPR_ASSIGN, "=") || (!adds && !is(value, EXPR_BINARY, "-")))
        return NULL;
    if (spki_is_name(source, value->operand[0], index))
        return adds ? value->operand[1] : negated(source, value->operand[1]);
    return adds && spki_is_name(source, value->operand[1], index) ? value->operand[0] : NULL;
}

/* A header's type is taken for an integer only where the step is one. */
static bool can_count(spki_reader *r, const spki_token *at, const char *index,
                      const spki_expr *step)
{
    const spki_symbol *symbol = spki_c_symbol(r->index, at, index);
    long size = 0;
    if (symbol && (symbol->is_arithmetic || symbol->name.rank > 0))
        return symbol->name.is_integer && symbol->name.rank == 0;
    return spki_integer_value(step, &size);
}

/* Turns a general `for` into a counted loop, if it is one. */
static bool count_with(spki_reader *r, spki_stmt *loop, const char *index, const spki_expr *first)
{
    static const char *const relations[][2] = {
        {"<", ">"}, {"<=", ">="}, {">", "<"}, {">=", "<="}, {"!=", "!="}};
    spki_source *source = r->source;
    const spki_expr *test = spki_ungrouped(loop->value);
    const spki_expr *step = loop->step ? step_of(source, spki_ungrouped(loop->step), index) : NULL;
    if (!first || !test || !step || !can_count(r, test->at, index, step) ||
        spki_mentions(source, step, index) || spki_mentions(source, first, index))
        return false;
    for (int k = 0; k < 5; k++)
        for (int side = 0; side < 2 && is(test, EXPR_BINARY, relations[k][0]); side++)
            if (spki_is_name(source, test->operand[side], index) &&
                !spki_mentions(source, test->operand[!side], index)) {
                *loop = *spki_loop_stmt(source, index, first, relations[k][side],
                                        test->operand[!side], step, loop->body);
                return true;
            }
    return false;
}

static spki_stmt *read_for(spki_reader *r, spki_body *declared)
{
    spki_stmt *loop = new_stmt(r, STMT_WHILE, "for");
    spki_need(r, "(");
    if (spki_starts_declaration(r->index, r->cursor.at))
        read_declaration(r, declared);
    else
        loop->first = read_up_to(r, ";");
    loop->value = read_up_to(r, ";");
    loop->step = read_up_to(r, ")");
    loop->body = read_child(r);
    const spki_expr *start = loop->first;
    if (declared->count == 1 &&
        count_with(r, loop, declared->stmt[0]->name, declared->stmt[0]->value)) {
        loop->type = declared->stmt[0]->type;
        *declared = (spki_body){0};
    } else if (start && is(start, EXPR_ASSIGN, "=") && start->operand[0]->kind == EXPR_NAME)
        count_with(r, loop, start->operand[0]->text, start->operand[1]);
    return loop;
}

/* Everything but a declaration. `declared` gets those of a `for` that does not count. */
static spki_stmt *read_action(spki_reader *r, spki_body *declared)
{
    spki_cursor *cursor = &r->cursor;
    const spki_token *word = cursor->at;
    if (spki_take(cursor, "for"))
        return read_for(r, declared);
    spki_stmt *stmt = new_stmt(r, STMT_EXPRESSION, NULL);
    if (spki_take(cursor, "{")) {
        stmt->kind = STMT_BLOCK;
        if (!read_statements(r, &stmt->body))
            spki_get_stuck(r);
        spki_need(r, "}");
    } else if (spki_take(cursor, "if")) {
        stmt->kind = STMT_IF;
        stmt->value = read_condition(r);
        stmt->body = read_child(r);
        if (spki_take(cursor, "else"))
            stmt->otherwise = read_child(r);
    } else if (spki_take(cursor, "while")) {
        stmt = new_stmt(r, STMT_WHILE, "while");
        stmt->value = read_condition(r);
        stmt->body = read_child(r);
    } else if (spki_take(cursor, "do")) {
        stmt = new_stmt(r, STMT_WHILE, "do");
        stmt->body = read_child(r);
        spki_need(r, "while");
        stmt->value = read_condition(r);
        spki_need(r, ";");
    } else if (spki_take(cursor, "break continue return")) {
        stmt = new_stmt(r, STMT_JUMP, word->text);
        stmt->value = read_up_to(r, ";");
    } else if (spki_among(r->source, word, "switch"))
        spki_get_stuck(r);
    else
        stmt->value = read_up_to(r, ";");
    return stmt;
}

static bool applies_to_next(const spki_source *source, const spki_token *line)
{
    return line->kind == TOKEN_PRAGMA ||
           (line->kind == TOKEN_OPENMP && !spki_among(source, line + 1, "barrier flush taskwait"));
}

static void add_directive(spki_source *source, spki_stmt *loop, const char *text)
{
    loop->directives = spki_extend(source, loop->directives, loop->directive_count, sizeof text);
    loop->directives[loop->directive_count++] = text;
}

/* `pragmas` are those that lie ahead of the statement, which is at the cursor. */
static void read_understood(spki_reader *r, const spki_token *pragmas, spki_body *body)
{
    const spki_token *first = r->cursor.at;
    if (spki_take_symbol(&r->cursor, ";"))
        return;
    if (spki_starts_declaration(r->index, first)) {
        read_declaration(r, body);
        return;
    }
    spki_body declared = {0};
    spki_stmt *stmt = spki_spanning(r, first, read_action(r, &declared));
    for (; pragmas < first; pragmas = spki_after_line(pragmas))
        add_directive(r->source, stmt, spki_directive_text(r->source, spki_origin(r, pragmas)));
    if (declared.count > 0) {
        if (stmt->directive_count > 0)
            spki_get_stuck(r);
        spki_append(r->source, &declared, stmt);
        stmt = spki_spanning(r, first, spki_block_stmt(r->source, first, declared));
    }
    spki_append(r->source, body, stmt);
}

static bool read_statement(spki_reader *r, spki_body *body)
{
    const spki_token *first = r->cursor.at, *word = first;
    while (applies_to_next(r->source, word))
        word = spki_after_line(word);
    if (spki_opens_directive(first) && !spki_among(r->source, word, "for")) {
        do
            spki_append(r->source, body, spki_read_directive(r));
        while (r->cursor.at < word);
        /* A pragma needs its statement, even an empty one. */
        if (word > first && spki_is_symbol(word, ";"))
            spki_append(r->source, body, new_stmt(r, STMT_BLOCK, NULL));
        return true;
    }
    const spki_token *end = spki_after_c_statement(r->source, word, 0);
    if (!end || spki_among(r->source, word, "else"))
        return false;
    spki_check_nesting(r->source, word, ++r->depth);
    spki_body read = {0};
    r->cursor.at = word;
    r->parts = 0;
    read_understood(r, first, &read);
    r->depth--;
    bool is_understood = !r->stuck && r->cursor.at == end;
    r->stuck = NULL;
    r->cursor.at = end;
    spki_append_body(r->source, body,
                     is_understood ? read : spki_body_of(r->source, spki_opaque(r, first)));
    return true;
}

bool spki_read_c(spki_reader *reader, spki_body *body)
{
    return read_statements(reader, body) && reader->cursor.at->kind == TOKEN_END;
}
