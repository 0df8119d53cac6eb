/* The shape of a launch on a device: as text, and as a driver's options change it. */
#ifndef SPKI_CAPTURE_LAUNCH_H
#define SPKI_CAPTURE_LAUNCH_H

#include <stdbool.h>

#include "spkernels/capture.h"

enum { SPKI_MAX_SHAPES = 256, SPKI_SHAPE_TEXT = 128 };

/* What was not given is zero. */
typedef struct {
    int grid[3];
    int block_count, blocks[SPKI_MAX_SHAPES][3];
    bool has_shared, is_per_thread;
    int shared;
} spki_shape_options;

bool spki_shape_is_sound(const spk_launch *launch);

/* As in "grid 8x4, block 256, shared 0". Returns `text`. */
const char *spki_shape_text(const spk_launch *launch, char text[SPKI_SHAPE_TEXT]);

/* These take the values of --grid, --block and --shared. Blocks add up. */
spk_status spki_take_grid(spki_shape_options *options, const char *value);
spk_status spki_take_blocks(spki_shape_options *options, const char *value);
spk_status spki_take_shared(spki_shape_options *options, const char *value);

int spki_shape_count(const spki_shape_options *options);

/* The captured shape, changed by the options and by their block of that index. */
spk_status spki_reshape(const spk_launch *captured, const spki_shape_options *options, int index,
                        spk_launch *out);

#endif
