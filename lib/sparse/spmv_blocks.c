/* Packs a share in dense blocks between its nodes.
 *
 * A block above the diagonal is mirrored, and its image left out, if the image lies in the same
 * share and has the same bits. All others are stored as they are, so the variant is exact on any
 * matrix, and entries that join two shares are stored in both.
 */
#include "lib/core/memory.h"
#include "lib/sparse/spmv_node.h"
#include "lib/sparse/spmv_plan.h"

/* The fate of a block is its width, and at most one of the flags. */
enum { WIDTH_BITS = 3, MIRRORED = 4, LEFT_OUT = 8, FATES = 16 };

enum { MOST_STRIPS = SPKI_NODE_ROWS * SPKI_SORT_WINDOW };

typedef struct {
    int32_t row, plain, mirrored;
    uint8_t height, width;
} strip;

typedef struct {
    spki_crs a;
    int32_t begin, end;
    uint8_t *size; /* of the node that starts at each row of the share, or 0 */
    uint8_t *fate; /* of the block that starts at each entry of the share, or 0 */
    int32_t reach;

    int strips; /* of this window */
    strip strip[MOST_STRIPS];

    int32_t *index;
    double *value;
} builder;

static uint8_t *fate_at(const builder *b, int64_t e)
{
    return b->fate + (e - b->a.ptr[b->begin]);
}

/* If the block at entry e of node i has an exact image, leaves that out. */
static bool take_image(builder *b, int32_t i, int height, int64_t e, int width)
{
    const spki_crs *a = &b->a;
    const int32_t j = a->col[e];
    const int64_t image = spki_find_entry(a, j, i);
    if (image < 0 || !spki_has_run(a, j, image, height))
        return false;
    const int64_t length = a->ptr[i + 1] - a->ptr[i], image_length = a->ptr[j + 1] - a->ptr[j];
    for (int r = 0; r < height; r++)
        for (int c = 0; c < width; c++)
            if (!spki_have_same_bits(a->val + e + r * length + c,
                                     a->val + image + c * image_length + r, 1))
                return false;
    *fate_at(b, image) = (uint8_t)(LEFT_OUT | height);
    b->reach = j + width > b->reach ? j + width : b->reach;
    return true;
}

/* The nodes of other shares are unknown, and taken to be like this one. */
static int decide(builder *b, int32_t i, int height, int64_t e)
{
    const int32_t j = b->a.col[e];
    const bool inside = j >= b->begin && j < b->end;
    const int width = inside ? b->size[j - b->begin] : height;
    if (width == 0 || !spki_has_run(&b->a, i, e, width) || (j < b->begin && b->begin - j < width))
        return 1;
    return inside && j > i && take_image(b, i, height, e, width) ? MIRRORED | width : width;
}

/* Cuts a node's rows into blocks, and lists a strip for each width among them. */
static void cut_node(builder *b, int32_t i, uint8_t height)
{
    const int64_t first = b->a.ptr[i], length = b->a.ptr[i + 1] - first;
    uint8_t *fate = fate_at(b, first);
    int32_t blocks[FATES] = {0};
    for (int64_t k = 0; k < length; k += fate[k] & WIDTH_BITS) {
        if (fate[k] == 0)
            fate[k] = (uint8_t)decide(b, i, height, first + k);
        blocks[fate[k]]++;
    }
    for (int width = 1; width <= SPKI_NODE_ROWS; width++)
        if (blocks[width] + blocks[MIRRORED | width] > 0)
            b->strip[b->strips++] =
                (strip){i, blocks[width], blocks[MIRRORED | width], height, (uint8_t)width};
}

/* `index` and `value` are those of the strip's own lane among the ones abreast. */
static void write_strip(const builder *b, strip s, int abreast, int32_t *index, double *value)
{
    const int64_t first = b->a.ptr[s.row], length = b->a.ptr[s.row + 1] - first;
    const uint8_t *fate = fate_at(b, first);
    int64_t plain = 0, mirrored = s.plain;
    index[0] = s.row;
    for (int64_t k = 0; k < length; k += fate[k] & WIDTH_BITS) {
        if ((fate[k] & ~MIRRORED) != s.width)
            continue;
        const int64_t turn = abreast * (fate[k] & MIRRORED ? mirrored++ : plain++);
        index[abreast + turn] = b->a.col[first + k];
        for (int r = 0; r < s.height; r++)
            for (int c = 0; c < s.width; c++)
                value[(turn * s.height + r) * s.width + c] = b->a.val[first + r * length + k + c];
    }
}

static void write_header(builder *b, spki_strips group)
{
    memcpy(b->index, &group, sizeof group);
    b->index += SPKI_STRIPS_WORDS;
}

static bool are_alike(strip s, strip t)
{
    return s.height == t.height && s.width == t.width && s.plain == t.plain &&
           s.mirrored == t.mirrored;
}

/* Takes as many as it can of the `left` strips in `order`, and returns their number. */
static int write_group(builder *b, const uint16_t *order, int left)
{
    const strip s = b->strip[order[0]];
    int count = 1;
    while (count < left && are_alike(s, b->strip[order[count]]))
        count++;
    const uint8_t abreast = s.height * s.width == 1 && count >= SPKI_ABREAST ? SPKI_ABREAST : 1;
    const int64_t blocks = (int64_t)abreast * (s.plain + s.mirrored);
    count -= count % abreast;
    write_header(b,
                 (spki_strips){{s.height, s.width, abreast}, count, s.plain, s.mirrored, b->reach});
    for (int k = 0; k < count; k += abreast) {
        for (int lane = 0; lane < abreast; lane++)
            write_strip(b, b->strip[order[k + lane]], abreast, b->index + lane, b->value + lane);
        b->index += abreast + blocks;
        b->value += blocks * s.height * s.width;
    }
    return count;
}

/* Long groups have loops that are easy to predict, so the strips are sorted by a hash. */
static void write_window(builder *b)
{
    uint8_t hash[MOST_STRIPS];
    uint16_t turn[MOST_STRIPS], order[MOST_STRIPS];
    for (int k = 0; k < b->strips; k++) {
        const strip s = b->strip[k];
        hash[k] = (uint8_t)(s.mirrored + 33U * s.plain + 19U * (3 * s.height + s.width));
    }
    spki_rank_keys(hash, b->strips, turn);
    for (int k = 0; k < b->strips; k++)
        order[turn[k]] = (uint16_t)k;
    for (int k = 0; k < b->strips;)
        k += write_group(b, order + k, b->strips - k);
}

static void write_share(builder *b)
{
    for (int32_t i = b->begin; i < b->end; i += b->size[i - b->begin])
        b->size[i - b->begin] = (uint8_t)spki_node_rows(&b->a, i, b->end);
    for (int32_t i = b->begin; i < b->end;) {
        b->strips = 0;
        for (const int32_t first = i; i < b->end && i - first < SPKI_SORT_WINDOW;
             i += b->size[i - b->begin])
            cut_node(b, i, b->size[i - b->begin]);
        b->reach = i > b->reach ? i : b->reach;
        write_window(b);
    }
    write_header(b, (spki_strips){.reach = b->end});
}

/* Room that is never written is never paged in, so both streams are given all they could need. */
spk_status spki_pack_nodes(const spki_format *format, spki_view view, spki_spmv_share *share)
{
    (void)format;
    spki_strand *strand = &share->pack.strand[SPKI_FORWARD];
    builder b = {.a = *view.a, .begin = share->rows.begin, .end = share->rows.end};
    const int64_t rows = b.end - b.begin, entries = b.a.ptr[b.end] - b.a.ptr[b.begin];
    const int64_t strips = SPKI_NODE_ROWS * rows < entries ? SPKI_NODE_ROWS * rows : entries;
    b.size = spki_alloc_zeroed(rows + entries, sizeof *b.size);
    strand->room = entries + (strips + 1) * (1 + SPKI_STRIPS_WORDS);
    b.index = strand->index = spki_alloc(strand->room, sizeof *b.index);
    b.value = share->pack.values = spki_alloc(entries, sizeof *b.value);
    share->rows.stream = (spki_stream){b.index, b.value};
    const bool has_room = b.size && b.index && b.value;
    if (has_room) {
        b.fate = b.size + rows;
        write_share(&b);
        strand->words = b.index - strand->index;
        strand->values = b.value - (double *)share->pack.values;
    }
    free(b.size);
    return has_room ? SPK_OK : SPK_OUT_OF_MEMORY;
}
