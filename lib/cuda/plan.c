/* Which plans the GPU can run, and its defaults. */
#include "lib/core/status.h"
#include "lib/cuda/device.h"

spk_status spki_cuda_accepts(const iccg_options *o)
{
    if ((o->layout && o->layout != ICCG_LAYOUT_COALESCED) ||
        (o->format && o->format != ICCG_FORMAT_SELL))
        return SPKI_FAIL(SPK_UNSUPPORTED,
                         "the GPU has only the layout \"coalesced\" and the format \"sell\": leave "
                         "both automatic, or choose the CPU");
    return SPK_OK;
}

/* Each colour costs a launch in each sweep, so they are as few as can be. With so few, DIC saves no
 * iterations over SSOR, which needs no factoring, and single precision adds more than it repays. */
void spki_cuda_fill_in(iccg_options *o)
{
    o->ordering = o->ordering ? o->ordering : ICCG_ORDER_MC;
    o->colors = o->colors || o->ordering != ICCG_ORDER_MC ? o->colors : 1;
    o->factor = o->factor ? o->factor : ICCG_FACTOR_SSOR;
    o->precision = o->precision ? o->precision : ICCG_PRECISION_DOUBLE;
}
