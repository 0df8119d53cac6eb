/* The 64-bit FNV-1a hash of Fowler, Noll and Vo. */
#ifndef SPKI_CORE_HASH_H
#define SPKI_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define SPKI_HASH_OF_NOTHING UINT64_C(0xcbf29ce484222325)

/* The hash of what `hash` stands for, followed by these bytes. */
static inline uint64_t spki_hash(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
