#include <limits.h>
#include <string.h>

#include "tuner/directives/syntax/write.h"

enum { LINE_WIDTH = 88, LEAST_WIDTH = 48 };

/* Lower is better: outside brackets, and after a loose operator. */
static int cost_of_break(char before, int depth)
{
    if (strchr(";,&|?:=", before))
        return 3 * depth;
    if (strchr("+-", before))
        return 3 * depth + 1;
    return strchr("*/%<>", before) ? 3 * depth + 2 : INT_MAX;
}

/* The length of the first line of `text`, which ends at the best blank outside strings. */
static int first_line(const char *text, int width)
{
    int best = 0, least = INT_MAX, depth = 0, k = 0;
    char quote = 0;
    for (; text[k] && (k <= width || !best); k++) {
        char c = text[k];
        if (quote && c == '\\' && text[k + 1])
            k++;
        else if (c == quote)
            quote = 0;
        else if (!quote && strchr("\"'", c))
            quote = c;
        if (quote)
            continue;
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
        int cost = c == ' ' && k > width / 3 ? cost_of_break(text[k - 1], depth) : INT_MAX;
        if (cost <= least && cost != INT_MAX) {
            best = k;
            least = cost;
        }
    }
    return best && k > width ? best : k;
}

static void write_line(spki_code *code, const char *text)
{
    int depth = code->depth;
    while (*text) {
        int width = LINE_WIDTH - 4 * code->depth;
        int length = first_line(text, width < LEAST_WIDTH ? LEAST_WIDTH : width);
        spki_emit(code, "%.*s", length, text);
        text += length + (text[length] == ' ');
        code->depth = depth + 1;
    }
    code->depth = depth;
}

static const char *text_of(spki_source *source, const char *before, const spki_expr *expr)
{
    return expr ? spki_printed(source, "%s%s", before, spki_expr_text(source, expr)) : "";
}

static const char *declarator(spki_source *source, const spki_stmt *stmt, const spki_expr *value)
{
    const char *type = stmt->type ? stmt->type : "";
    const char *gap = *type && !strchr("*&", type[strlen(type) - 1]) ? " " : "";
    return spki_printed(source, "%s%s%s%s%s", type, gap, stmt->name, stmt->shape ? stmt->shape : "",
                        text_of(source, " = ", value));
}

static const char *advance(spki_source *source, const spki_stmt *loop)
{
    long size = 0;
    if (spki_integer_value(loop->step, &size) && (size == 1 || size == -1))
        return spki_printed(source, "%s%s", loop->name, size == 1 ? "++" : "--");
    bool is_down = loop->step->kind == EXPR_PREFIX && strcmp(loop->step->text, "-") == 0;
    const spki_expr *by = is_down ? spki_ungrouped(loop->step->operand[0]) : loop->step;
    return spki_printed(source, "%s%s", loop->name, text_of(source, is_down ? " -= " : " += ", by));
}

static const char *loop_head(spki_source *source, const spki_stmt *loop)
{
    if (loop->kind == STMT_LOOP) {
        const spki_expr *index = spki_name_expr(source, loop->first->at, loop->name);
        const spki_expr *test = spki_binary_expr(source, index, loop->relation, loop->limit);
        return spki_printed(source, "for (%s; %s; %s)", declarator(source, loop, loop->first),
                            spki_expr_text(source, test), advance(source, loop));
    }
    if (loop->value && !loop->first && !loop->step)
        return spki_printed(source, "while (%s)", spki_expr_text(source, loop->value));
    return spki_printed(source, "for (%s;%s;%s)", text_of(source, "", loop->first),
                        text_of(source, " ", loop->value), text_of(source, " ", loop->step));
}

/* Whether it needs no braces, and could take no `else` for its own. */
static bool is_plain(spki_body body)
{
    if (body.count != 1)
        return false;
    const spki_stmt *stmt = body.stmt[0];
    return stmt->kind == STMT_EXPRESSION ||
           (stmt->kind == STMT_JUMP && strcmp(stmt->name, "goto") != 0) ||
           (stmt->kind == STMT_LOOP && stmt->directive_count == 0 && is_plain(stmt->body));
}

static void write_under(spki_code *code, const char *head, bool braces, spki_body body)
{
    write_line(code, spki_printed(code->source, "%s%s", head, braces ? " {" : ""));
    code->depth++;
    spki_write_body(code, body);
    code->depth--;
}

static void write_loop(spki_code *code, const spki_stmt *loop)
{
    for (int k = 0; k < loop->directive_count; k++)
        spki_emit(code, "%s", loop->directives[k]);
    bool tests_last = loop->kind == STMT_WHILE && loop->name && strcmp(loop->name, "do") == 0;
    bool braces = tests_last || !is_plain(loop->body);
    write_under(code, tests_last ? "do" : loop_head(code->source, loop), braces, loop->body);
    if (tests_last)
        write_line(code, spki_printed(code->source, "} %s;", loop_head(code->source, loop)));
    else if (braces)
        spki_emit(code, "}");
}

static void write_if(spki_code *code, const spki_stmt *first)
{
    bool braces = false;
    const spki_stmt *last = first;
    for (const spki_stmt *stmt = first; stmt; stmt = spki_else_if(stmt)) {
        braces |= !is_plain(stmt->body);
        last = stmt;
    }
    braces |= last->otherwise.count > 0 && !is_plain(last->otherwise);
    const char *next = braces ? "} else " : "else ";
    for (const spki_stmt *stmt = first; stmt; stmt = spki_else_if(stmt)) {
        spki_map_to(code, stmt);
        write_under(code,
                    spki_printed(code->source, "%sif (%s)", stmt == first ? "" : next,
                                 spki_expr_text(code->source, stmt->value)),
                    braces, stmt->body);
    }
    if (last->otherwise.count > 0)
        write_under(code, braces ? "} else" : "else", braces, last->otherwise);
    if (braces)
        spki_emit(code, "}");
}

static void write_stmt(spki_code *code, const spki_stmt *stmt)
{
    spki_source *source = code->source;
    switch (stmt->kind) {
    case STMT_EXPRESSION:
        write_line(code, spki_printed(source, "%s;", spki_expr_text(source, stmt->value)));
        break;
    case STMT_DECLARE:
        write_line(code, spki_printed(source, "%s;", declarator(source, stmt, stmt->value)));
        break;
    case STMT_LOOP:
    case STMT_WHILE:
        write_loop(code, stmt);
        break;
    case STMT_IF:
        write_if(code, stmt);
        break;
    case STMT_BLOCK:
        write_under(code, "{", false, stmt->body);
        spki_emit(code, "}");
        break;
    default:
        if (stmt->kind != STMT_JUMP || strcmp(stmt->name, "goto") == 0)
            spki_write_span(code, stmt->span);
        else
            write_line(
                code, spki_printed(source, "%s%s;", stmt->name, text_of(source, " ", stmt->value)));
    }
}

void spki_write_c(spki_code *code, spki_body body)
{
    for (int k = 0; k < body.count; k++) {
        spki_map_to(code, body.stmt[k]);
        write_stmt(code, body.stmt[k]);
    }
}
