#include "lib/capture/format.h"

#include <string.h>

static bool is_real_size(size_t size)
{
    return size == sizeof(float) || size == sizeof(double) || size == sizeof(long double);
}

static bool has_known_size(spk_element element, size_t size)
{
    switch (element) {
    case SPK_ELEMENT_BYTES:
        return true;
    case SPK_ELEMENT_SIGNED:
    case SPK_ELEMENT_UNSIGNED:
        return size == 1 || size == 2 || size == 4 || size == 8;
    case SPK_ELEMENT_REAL:
        return is_real_size(size);
    case SPK_ELEMENT_COMPLEX:
        return size % 2 == 0 && is_real_size(size / 2);
    }
    return false;
}

bool spki_row_is_sound(const spki_capture_row *row)
{
    return row->size > 0 && has_known_size(row->element, (size_t)row->size) && row->count >= 0 &&
           row->count <= SPKI_MAX_ARGUMENT_BYTES / row->size &&
           (row->is_array || row->count == 1) && row->access >= SPK_ACCESS_R &&
           row->access <= SPK_ACCESS_RW;
}

int64_t spki_block_bytes(int count, const spki_capture_row rows[], int owner)
{
    int64_t bytes = 0;
    for (const spki_capture_row *row = rows; row < rows + count; row++)
        if (row->owner == owner && row->offset + spki_row_bytes(row) > bytes)
            bytes = row->offset + spki_row_bytes(row);
    return bytes;
}

/* One to one in each argument, so that a change to a single word always shows. */
static uint64_t mix(uint64_t sum, uint64_t word)
{
    const uint64_t product = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (product << 32 | product >> 32) + 1;
}

uint64_t spki_checksum(uint64_t sum, const void *data, int64_t bytes)
{
    const char *at = data;
    uint64_t word;
    for (; bytes >= 8; at += 8, bytes -= 8) {
        memcpy(&word, at, 8);
        sum = mix(sum, word);
    }
    if (bytes == 0)
        return sum;
    word = 0;
    memcpy(&word, at, (size_t)bytes);
    return mix(sum, word);
}

const char *spki_access_name(spk_access access)
{
    static const char *const names[] = {"", "R", "W", "RW"};
    return names[access & SPK_ACCESS_RW];
}
