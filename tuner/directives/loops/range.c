#include "tuner/directives/loops/range.h"

#include <string.h>

static bool is_inequality(const spki_stmt *loop)
{
    return loop->relation && *loop->relation == '!';
}

static bool is_negated(const spki_expr *step)
{
    long value = 0;
    if (spki_integer_value(step, &value))
        return value < 0;
    return spki_is_operator(spki_ungrouped(step), EXPR_PREFIX, "-");
}

int spki_direction(const spki_stmt *loop)
{
    if (!loop->relation)
        return 0;
    return *loop->relation == '>' || (is_inequality(loop) && is_negated(loop->step)) ? -1 : 1;
}

/* The step, negated if the index falls. An unsigned one must not be negated twice. */
static const spki_expr *stride_of(spki_source *source, const spki_stmt *loop)
{
    long value = 0;
    if (spki_direction(loop) >= 0)
        return loop->step;
    if (spki_integer_value(loop->step, &value))
        return spki_integer_expr(source, loop->step->at, -value);
    if (is_negated(loop->step))
        return spki_ungrouped(loop->step)->operand[0];
    return spki_prefix_expr(source, "-", loop->step);
}

spki_obstacle spki_range_obstacle(spki_source *source, const spki_stmt *loop)
{
    const spki_name index = spki_look_up(source, loop->limit->at, loop->name);
    const bool is_integer =
        index.kind == NAME_UNKNOWN || (index.kind == NAME_SCALAR && index.is_integer);
    if (!is_integer || !spki_is_integer(source, loop->limit) ||
        !spki_is_integer(source, loop->step))
        return (spki_obstacle){loop->span.begin, "this loop does not count in integers"};
    long stride = 0;
    const bool is_known = spki_integer_value(stride_of(source, loop), &stride);
    const bool may_wrap =
        is_inequality(loop) && (stride != 1 || (index.is_unsigned && is_negated(loop->step)));
    if ((is_known && stride <= 0) || may_wrap)
        return (spki_obstacle){loop->span.begin, "this loop's step may not lead to its limit"};
    return (spki_obstacle){0};
}

const char *spki_index_type(spki_source *source, const spki_stmt *loop)
{
    const char *type =
        loop->type ? loop->type : spki_look_up(source, loop->span.begin, loop->name).type;
    if (type)
        return type;
    return spki_printed(source, spki_is_c(source) ? "__typeof__(%s)" : "integer(kind(%s))",
                        loop->name);
}

const char *spki_wide_type(const spki_source *source)
{
    return spki_is_c(source) ? "long long" : "integer(selected_int_kind(18))";
}

const spki_expr *spki_widened(spki_source *source, const spki_expr *expr)
{
    if (spki_is_c(source))
        return spki_cast_expr(source, spki_wide_type(source), expr);
    const spki_expr *arguments[] = {expr,
                                    spki_literal_expr(source, expr->at, "selected_int_kind(18)")};
    return spki_call_expr(source, expr->at, "int", 2, arguments);
}

const spki_expr *spki_runs_at(spki_source *source, const spki_stmt *loop, const spki_expr *index)
{
    if (loop->relation)
        return spki_binary_expr(source, index, loop->relation, loop->limit);
    return spki_binary_expr(source, spki_trips_from(source, loop, index), ">",
                            spki_integer_expr(source, index->at, 0));
}

const spki_expr *spki_trips_from(spki_source *source, const spki_stmt *loop, const spki_expr *index)
{
    const bool falls = spki_direction(loop) < 0;
    const spki_expr *high = falls ? index : loop->limit, *low = falls ? loop->limit : index;
    const spki_expr *stride = stride_of(source, loop),
                    *one = spki_integer_expr(source, index->at, 1);
    if (spki_is_c(source))
        high = spki_widened(source, high);
    const bool is_inclusive = !loop->relation || strcmp(loop->relation + 1, "=") == 0;
    const spki_expr *spare =
        is_inclusive && !is_inequality(loop) ? stride : spki_folded_expr(source, stride, "-", one);
    const spki_expr *distance = spki_folded_expr(source, high, "-", low);
    return spki_folded_expr(source, spki_folded_expr(source, distance, "+", spare), "/", stride);
}

const spki_expr *spki_advanced(spki_source *source, const spki_stmt *loop, const spki_expr *index,
                               const spki_expr *steps)
{
    return spki_folded_expr(source, index, spki_direction(loop) < 0 ? "-" : "+",
                            spki_folded_expr(source, steps, "*", stride_of(source, loop)));
}

const spki_expr *spki_gain(spki_source *source, const spki_stmt *loop, const spki_expr *steps)
{
    const spki_expr *length = spki_folded_expr(source, steps, "*", stride_of(source, loop));
    return spki_direction(loop) < 0 ? spki_prefix_expr(source, "-", length) : length;
}

void spki_stop_before(spki_source *source, spki_stmt *loop, const spki_expr *end)
{
    const bool falls = spki_direction(loop) < 0;
    if (spki_is_c(source)) {
        loop->limit = end;
        loop->relation = falls ? ">" : "<";
    } else {
        loop->limit = spki_folded_expr(source, end, falls ? "+" : "-", stride_of(source, loop));
    }
}
