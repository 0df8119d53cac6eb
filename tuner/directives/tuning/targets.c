/* Whether a store can be undone by keeping the bytes at its target's address. */
#include "tuner/directives/tuning/effects.h"

typedef struct {
    spki_source *source;
    const spki_token *region; /* where names are looked up */
    bool has_address;
} examiner;

static bool is_vector(const examiner *x, const spki_expr *subscript)
{
    while (subscript->kind == EXPR_GROUP || subscript->kind == EXPR_BINARY)
        subscript = subscript->operand[0];
    for (int i = 1; subscript->kind == EXPR_ELEMENT && i < subscript->count; i++)
        if (subscript->operand[i]->kind == EXPR_SECTION)
            return true;
    return subscript->kind == EXPR_NAME &&
           spki_look_up(x->source, x->region, subscript->text).kind == NAME_ARRAY;
}

/* Evaluating these twice changes something, or gives the address of a copy. */
static bool check_subscript(const spki_expr *e, void *context)
{
    examiner *x = context;
    const bool is_fortran = !spki_is_c(x->source);
    x->has_address &= !spki_is_store(e) && !(is_fortran && e->kind == EXPR_LIST);
    for (int i = 1; is_fortran && e->kind == EXPR_ELEMENT && i < e->count; i++)
        x->has_address &= !is_vector(x, e->operand[i]);
    return true;
}

static bool is_bit_field(const examiner *x, const spki_expr *target)
{
    for (const spki_token *t = x->source->tokens + 1; target->kind == EXPR_MEMBER && t < x->region;
         t++)
        if (t->kind == TOKEN_NAME && spki_token_is(t + 1, ":") &&
            (t[-1].kind == TOKEN_NAME || spki_token_is(t - 1, ",")) &&
            spki_same_name(x->source, t->text, target->text))
            return true;
    return false;
}

bool spki_has_address(spki_source *source, const spki_token *region, const spki_expr *target)
{
    examiner x = {source, region, true};
    spki_visit_expr(target, check_subscript, &x);
    return x.has_address && !(spki_is_c(source) && is_bit_field(&x, target));
}

bool spki_may_allocate(const spki_expr *target, spki_name base)
{
    const spki_expr *whole = target->kind == EXPR_ELEMENT ? target->operand[0] : target;
    if (whole->kind == EXPR_NAME && base.is_derived)
        return true;
    return target->kind != EXPR_ELEMENT &&
           (target->kind == EXPR_MEMBER || base.kind == NAME_UNKNOWN || base.is_allocatable);
}
