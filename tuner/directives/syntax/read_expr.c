/* Expressions of both languages, by precedence climbing. */
#include "tuner/directives/syntax/c_types.h"
#include "tuner/directives/syntax/read.h"

/* Of operators in one expression. It bounds the height of a tree, and so every recursion on one. */
#define MOST_PARTS 4000

typedef struct {
    const spki_expr **item;
    int count;
} expr_list;

static void add(spki_reader *r, expr_list *list, const spki_expr *expr)
{
    list->item = spki_extend(r->source, list->item, list->count, sizeof(const spki_expr *));
    list->item[list->count++] = expr;
}

static bool is_c(const spki_reader *r)
{
    return r->source->language == LANGUAGE_C;
}

static const spki_expr *node(spki_reader *r, const spki_token *at, spki_expr_kind kind,
                             const char *text, int count, const spki_expr *const *operand)
{
    if (count > 0 && ++r->parts > MOST_PARTS)
        spki_error_at(r->source, spki_origin(r, at), "this expression has more than %d operations",
                      MOST_PARTS);
    return spki_expr_of(r->source, spki_origin(r, at), kind, text, count, operand);
}

static const spki_expr *give_up(spki_reader *r)
{
    spki_get_stuck(r);
    return node(r, r->cursor.at, EXPR_LITERAL, "0", 0, NULL);
}

static const spki_expr *literal_to(spki_reader *r, const spki_token *end)
{
    const spki_token *first = r->cursor.at;
    r->cursor.at = end;
    return node(r, first, EXPR_LITERAL, spki_joined(r->source, (spki_span){first, end}), 0, NULL);
}

static const spki_expr *optional_bound(spki_reader *r)
{
    return spki_among(r->source, r->cursor.at, ": :: , )") ? NULL : spki_parse(r, BINDS_CHOICE);
}

static const spki_expr *fortran_argument(spki_reader *r)
{
    const spki_token *first = r->cursor.at;
    if (first->kind == TOKEN_NAME && spki_is_symbol(first + 1, "=")) {
        r->cursor.at += 2;
        const spki_expr *value = spki_parse(r, BINDS_CHOICE);
        return node(r, first, EXPR_KEYWORD, first->text, 1, &value);
    }
    const spki_expr *part[3] = {optional_bound(r)};
    if (spki_take_symbol(&r->cursor, ":")) {
        part[1] = optional_bound(r);
        if (spki_take_symbol(&r->cursor, ":"))
            part[2] = spki_parse(r, BINDS_CHOICE);
    } else if (spki_take_symbol(&r->cursor, "::"))
        part[2] = spki_parse(r, BINDS_CHOICE);
    else
        return part[0] ? part[0] : give_up(r);
    return node(r, first, EXPR_SECTION, NULL, 3, part);
}

/* Reads items up to and with `close`. */
static void read_items(spki_reader *r, expr_list *list, const char *close)
{
    while (!r->stuck && !spki_is_symbol(r->cursor.at, close)) {
        add(r, list, is_c(r) ? spki_parse_initialiser(r) : fortran_argument(r));
        if (!spki_take_symbol(&r->cursor, ","))
            break;
    }
    spki_need(r, close);
}

static const spki_expr *read_list(spki_reader *r, const char *close)
{
    const spki_token *first = r->cursor.at++;
    spki_check_nesting(r->source, first, ++r->depth);
    expr_list list = {0};
    read_items(r, &list, close);
    r->depth--;
    return node(r, first, EXPR_LIST, NULL, list.count, list.item);
}

const spki_expr *spki_parse_initialiser(spki_reader *r)
{
    return spki_is_symbol(r->cursor.at, "{") ? read_list(r, "}") : spki_parse(r, BINDS_ASSIGN);
}

/* Generated code may rename what the span declares, and would miss a name inside a literal. */
static const spki_expr *read_sizeof(spki_reader *r)
{
    const spki_token *first = r->cursor.at, *end = spki_after_group(r->source, first + 1);
    bool is_literal = spki_is_symbol(first + 1, "(");
    for (const spki_token *token = first; token < end; token++) {
        const spki_symbol *symbol = spki_c_symbol(r->index, token, token->text);
        is_literal &= !symbol || symbol->from < r->text.tokens->begin;
    }
    if (is_literal)
        return literal_to(r, end);
    r->cursor.at++;
    const spki_expr *operand = spki_parse(r, BINDS_PREFIX);
    if (operand->kind != EXPR_GROUP)
        operand = node(r, first, EXPR_GROUP, NULL, 1, &operand);
    return node(r, first, EXPR_PREFIX, "sizeof", 1, &operand);
}

static const spki_expr *read_name(spki_reader *r)
{
    const spki_token *first = r->cursor.at, *end = first + 1;
    const spki_macro *macro = spki_macro_at(r->index, first, first->text);
    if (macro && macro->kind >= MACRO_EXPANDED &&
        (!macro->has_parameters || spki_is_symbol(end, "(")))
        return give_up(r);
    if (is_c(r)) {
        if (spki_among(r->source, first, "sizeof"))
            return read_sizeof(r);
        if (spki_names_type(r->index, first) ||
            spki_among(r->source, first, "asm __asm__ _Pragma _Generic _Alignof alignof"))
            return give_up(r);
        while (spki_is_symbol(end, "::") && end[1].kind == TOKEN_NAME)
            end += 2;
    }
    r->cursor.at = end;
    return node(r, first, EXPR_NAME, spki_joined(r->source, (spki_span){first, end}), 0, NULL);
}

static const spki_expr *read_group(spki_reader *r)
{
    const spki_token *open = r->cursor.at;
    if (!is_c(r) && spki_is_symbol(open + 1, "/")) {
        r->cursor.at++;
        const spki_expr *list = read_list(r, "/");
        spki_need(r, ")");
        return list;
    }
    r->cursor.at++;
    const spki_expr *inside = spki_parse(r, is_c(r) ? BINDS_COMMA : BINDS_CHOICE);
    if (!is_c(r) && spki_is_symbol(r->cursor.at, ",")) { /* a complex constant */
        spki_span all = {open, spki_after_group(r->source, open)};
        r->cursor.at = open;
        return spki_is_constant_span(r, all) ? literal_to(r, all.end) : give_up(r);
    }
    spki_need(r, ")");
    /* Macros put parentheses round every argument. Those round an unknown name may be a cast. */
    bool is_needless =
        is_c(r) && !spki_is_symbol(r->cursor.at, "(") &&
        (inside->kind == EXPR_LITERAL || inside->kind == EXPR_ELEMENT ||
         (inside->kind == EXPR_NAME && spki_look_up(r->source, open, inside->text).kind));
    return is_needless ? inside : node(r, open, EXPR_GROUP, NULL, 1, &inside);
}

static const spki_expr *read_primary(spki_reader *r)
{
    const spki_token *token = r->cursor.at, *end = token + 1;
    if (token->kind == TOKEN_NAME)
        return read_name(r);
    if (spki_is_symbol(token, "("))
        return read_group(r);
    if (!is_c(r) && spki_is_symbol(token, "["))
        return read_list(r, "]");
    if (token->kind != TOKEN_NUMBER && token->kind != TOKEN_STRING &&
        !spki_among(r->source, token, ".true. .false."))
        return give_up(r);
    while (is_c(r) && token->kind == TOKEN_STRING && end->kind == TOKEN_STRING)
        end++;
    return literal_to(r, end);
}

/* In Fortran only a declaration tells a(i) from f(x). */
static bool is_function(spki_reader *r, const spki_expr *expr)
{
    if (expr->kind == EXPR_MEMBER)
        return spki_find(r->index, &r->index->bindings, expr->text);
    return expr->kind == EXPR_NAME &&
           spki_look_up(r->source, expr->at, expr->text).kind >= NAME_PURE_FUNCTION;
}

static const spki_expr *read_postfixes(spki_reader *r, const spki_token *first,
                                       const spki_expr *expr)
{
    while (!r->stuck) {
        const spki_token *token = r->cursor.at;
        expr_list list = {0};
        if (spki_take_symbol(&r->cursor, "(")) {
            bool is_call = is_c(r) || is_function(r, expr);
            add(r, &list, expr);
            read_items(r, &list, ")");
            is_call |= list.count == 1;
            expr = node(r, first, is_call ? EXPR_CALL : EXPR_ELEMENT, NULL, list.count, list.item);
        } else if (is_c(r) && spki_is_symbol(token, "[")) {
            for (add(r, &list, expr); spki_take_symbol(&r->cursor, "["); spki_need(r, "]"))
                add(r, &list, spki_parse(r, BINDS_COMMA));
            expr = node(r, first, EXPR_ELEMENT, NULL, list.count, list.item);
        } else if (spki_among(r->source, token, is_c(r) ? ". ->" : "%") &&
                   token[1].kind == TOKEN_NAME) {
            r->cursor.at += 2;
            if (spki_is_symbol(token, "->"))
                expr = node(r, first, EXPR_PREFIX, "*", 1, &expr);
            expr = node(r, first, EXPR_MEMBER, token[1].text, 1, &expr);
        } else if (is_c(r) && spki_take(&r->cursor, "++ --"))
            expr = node(r, first, EXPR_POSTFIX, token->text, 1, &expr);
        else
            break;
    }
    return expr;
}

/* Whether the ( at the cursor opens a cast. A header's type is known by what surrounds it. */
static bool opens_cast(spki_reader *r)
{
    const spki_token *name = r->cursor.at + 1;
    if (name->kind != TOKEN_NAME || spki_names_type(r->index, name))
        return name->kind == TOKEN_NAME && !spki_is_symbol(name + 1, "(");
    if (spki_look_up(r->source, name, name->text).kind != NAME_UNKNOWN)
        return false;
    const spki_token *close = name + 1;
    while (spki_among(r->source, close, "* const"))
        close++;
    if (!spki_is_symbol(close, ")"))
        return false;
    const spki_token *next = close + 1;
    if (close > name + 1 || next->kind == TOKEN_NAME || next->kind == TOKEN_NUMBER)
        return true;
    /* Neither (T)*p nor (T)&x may be taken for arithmetic. */
    if (spki_among(r->source, next, "* &") && next[1].kind == TOKEN_NAME &&
        !spki_is_symbol(next + 2, "[") && spki_look_up(r->source, name, next[1].text).rank > 0)
        return true;
    return spki_is_symbol(next, "(");
}

/* C's (type)x, and C++'s type(x) and static_cast<type>(x). NULL if there is none. */
static const spki_expr *read_cast(spki_reader *r)
{
    const spki_token *first = r->cursor.at;
    spki_span type = {first, first + 1};
    bool is_prefix = spki_is_symbol(first, "(");
    if (is_prefix && opens_cast(r)) {
        r->cursor.at = spki_after_group(r->source, first);
        type = (spki_span){first + 1, r->cursor.at - 1};
    } else if (spki_among(r->source, first, "static_cast") && spki_is_symbol(first + 1, "<")) {
        r->cursor.at += 2;
        type = spki_take_until(&r->cursor, ">");
        spki_need(r, ">");
    } else if (spki_names_type(r->index, first) && spki_is_symbol(first + 1, "("))
        r->cursor.at++;
    else
        return NULL;
    for (const spki_token *token = type.begin; token < type.end; token++)
        if (spki_among(r->source, token, "[ ( &"))
            return give_up(r);
    const spki_expr *operand = is_prefix ? spki_parse(r, BINDS_PREFIX) : read_primary(r);
    return node(r, first, EXPR_CAST, spki_joined(r->source, type), 1, &operand);
}

static const spki_expr *read_operand(spki_reader *r, spki_binding least)
{
    const spki_token *first = r->cursor.at;
    const spki_operator *op =
        first->kind == TOKEN_SYMBOL ? spki_prefix_operator(r->source, first->text) : NULL;
    if (op) {
        if (op->binds < least) /* compilers differ on Fortran's a * -b */
            return give_up(r);
        r->cursor.at++;
        const spki_expr *operand = spki_parse(r, op->binds + !is_c(r));
        return node(r, first, EXPR_PREFIX, op->symbol, 1, &operand);
    }
    const spki_expr *cast = is_c(r) ? read_cast(r) : NULL;
    return cast ? cast : read_postfixes(r, first, read_primary(r));
}

static bool is_assignable(const spki_expr *expr)
{
    spki_expr_kind kind = spki_ungrouped(expr)->kind;
    return kind == EXPR_NAME || kind == EXPR_ELEMENT || kind == EXPR_MEMBER || kind == EXPR_PREFIX;
}

const spki_expr *spki_parse(spki_reader *r, spki_binding least)
{
    const spki_token *first = r->cursor.at;
    if (r->stuck)
        return give_up(r);
    spki_check_nesting(r->source, first, ++r->depth);
    const spki_expr *part[3] = {read_operand(r, least)};
    while (!r->stuck && r->cursor.at->kind == TOKEN_SYMBOL) {
        if (least <= BINDS_CHOICE && is_c(r) && spki_take_symbol(&r->cursor, "?")) {
            part[1] = spki_parse(r, BINDS_COMMA);
            spki_need(r, ":");
            part[2] = spki_parse(r, BINDS_CHOICE);
            part[0] = node(r, first, EXPR_CHOICE, NULL, 3, part);
            continue;
        }
        const spki_operator *op = spki_binary_operator(r->source, r->cursor.at->text);
        if (!op || op->binds < least || spki_is_symbol(r->cursor.at + 1, ")"))
            break;
        bool assigns = op->binds == BINDS_ASSIGN;
        if (assigns && !is_assignable(part[0]))
            spki_get_stuck(r);
        r->cursor.at++;
        part[1] = spki_parse(r, op->binds + !(assigns || op->binds == BINDS_POWER));
        part[0] = node(r, first, assigns ? EXPR_ASSIGN : EXPR_BINARY, op->symbol, 2, part);
    }
    r->depth--;
    return part[0];
}
