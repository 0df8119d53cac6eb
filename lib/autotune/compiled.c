/* The only file that includes the generated header, so that tuning recompiles one object. */
#include "lib/autotune/records.h"

#include "lib/core/memory.h"

#ifdef SPKI_TUNED
#include "include/spkernels_tuned.h"
#else
#define SPK_TUNED_RECORDS
#endif

const spki_record *spki_compiled_records(int *count)
{
    /* C has no empty arrays, hence the last element. */
    static const spki_record records[] = {SPK_TUNED_RECORDS{.size = 0}};
    *count = SPKI_COUNT(records) - 1;
    return records;
}
