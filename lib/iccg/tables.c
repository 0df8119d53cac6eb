#include "lib/iccg/tables.h"

#include <string.h>

#include "lib/core/device.h"
#include "lib/core/memory.h"
#include "lib/core/status.h"
#include "lib/iccg/sweeps.h"

static const struct {
    const char *name;
    spki_ordering *order;
} orderings[] = {
    [ICCG_ORDER_NATURAL] = {"natural", spki_order_natural},
    [ICCG_ORDER_MC] = {"mc", spki_order_multicolor},
    [ICCG_ORDER_CM] = {"cm", spki_order_cm},
    [ICCG_ORDER_RCM] = {"rcm", spki_order_rcm},
    [ICCG_ORDER_CMRCM] = {"cmrcm", spki_order_cmrcm},
    [ICCG_ORDER_SUBDOMAINS] = {"subdomains", spki_order_subdomains},
    [ICCG_ORDER_PIPELINE] = {"pipeline", spki_order_pipeline},
    [ICCG_ORDER_BMC] = {"bmc", spki_order_blocks},
};

static const spki_factor_method *const factors[] = {
    [ICCG_FACTOR_IC0] = &spki_factor_ic0,           [ICCG_FACTOR_DIC] = &spki_factor_dic,
    [ICCG_FACTOR_SSOR] = &spki_factor_ssor,         [ICCG_FACTOR_RMIC] = &spki_factor_rmic,
    [ICCG_FACTOR_JACOBI] = &spki_factor_jacobi,     [ICCG_FACTOR_ICT] = &spki_factor_ict,
    [ICCG_FACTOR_ICK] = &spki_factor_ick,           [ICCG_FACTOR_BDIC] = &spki_factor_bdic,
    [ICCG_FACTOR_DEFLATED] = &spki_factor_deflated,
};

spki_ordering *spki_ordering_of(iccg_ordering ordering)
{
    return orderings[ordering].order;
}

const spki_factor_method *spki_factor_of(iccg_factor factor)
{
    return factors[factor];
}

static const char *ordering_name(int value)
{
    return value < SPKI_COUNT(orderings) ? orderings[value].name : NULL;
}

static const char *factor_name(int value)
{
    return value < SPKI_COUNT(factors) ? factors[value]->name : NULL;
}

static const char *format_name(int value)
{
    return spki_format_name((iccg_format)value);
}

/* A table's names come from its rows, or are listed here if it has no others. */
static const struct {
    const char *name;
    size_t member;
    const char *(*row_name)(int value);
    const char *names[3];
} tables[SPKI_ICCG_TABLES] = {
    {"ordering", offsetof(iccg_options, ordering), .row_name = ordering_name},
    {"layout", offsetof(iccg_options, layout), .names = {"coalesced", "sequential"}},
    {"factor", offsetof(iccg_options, factor), .row_name = factor_name},
    {"format", offsetof(iccg_options, format), .row_name = format_name},
    {"form", offsetof(iccg_options, form), .names = {"plain", "eisenstat"}},
    {"precision", offsetof(iccg_options, precision), .names = {"double", "mixed"}},
};

const char *spki_iccg_table_name(int table)
{
    return tables[table].name;
}

const char *spki_iccg_variant_name(int table, int value)
{
    if (value <= 0)
        return NULL;
    if (tables[table].row_name)
        return tables[table].row_name(value);
    return value <= SPKI_COUNT(tables->names) ? tables[table].names[value - 1] : NULL;
}

int spki_get_choice(const iccg_options *options, int table)
{
    int value;
    memcpy(&value, (const char *)options + tables[table].member, sizeof value);
    return value;
}

static void put_choice(iccg_options *options, int table, int value)
{
    memcpy((char *)options + tables[table].member, &value, sizeof value);
}

int spki_iccg_find_table(const char *name)
{
    for (int table = 0; name && table < SPKI_ICCG_TABLES; table++)
        if (strcmp(tables[table].name, name) == 0)
            return table;
    return -1;
}

spk_status iccg_options_choose(iccg_options *options, const char *table, const char *name)
{
    if (!options || !table || !name)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT, "%s is NULL",
                         !options ? "options"
                         : table  ? "name"
                                  : "table");
    if (strcmp(table, "device") == 0)
        return spki_parse_device(name, &options->device);
    const int t = spki_iccg_find_table(table);
    if (t < 0)
        return SPKI_FAIL(SPK_INVALID_ARGUMENT,
                         "the solver has no table \"%s\": `spk info` lists the tables", table);
    for (int value = 0; value == 0 || spki_iccg_variant_name(t, value); value++) {
        if (strcmp(name, value == 0 ? "auto" : spki_iccg_variant_name(t, value)) == 0) {
            put_choice(options, t, value);
            return SPK_OK;
        }
    }
    spki_set_error("there is no %s \"%s\": choose from auto", table, name);
    for (int value = 1; spki_iccg_variant_name(t, value); value++)
        spki_set_error("%s, %s", spk_last_error(), spki_iccg_variant_name(t, value));
    return SPK_INVALID_ARGUMENT;
}
