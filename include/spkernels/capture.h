/* Capture and replay: a program saves the arguments of one call of a kernel, and a driver runs the
 * kernel alone on them, times it and compares. spk translate writes these calls. */
#ifndef SPKERNELS_CAPTURE_H
#define SPKERNELS_CAPTURE_H

#include <stddef.h>
#include <stdint.h>

#include "spkernels/element.h"
#include "spkernels/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SPK_CAPTURE_VERSION 1         /* of the file's format */
#define SPK_CAPTURE_MAX_ARGUMENTS 256 /* of one kernel */

/* What the kernel does with an argument. */
typedef enum spk_access {
    SPK_ACCESS_R = 1, /* the kernel only reads it */
    SPK_ACCESS_W,     /* it writes all or part of it */
    SPK_ACCESS_RW     /* both */
} spk_access;

/* One scalar or array that the kernel takes. `name` and `type` are as the source spells them. */
typedef struct spk_argument {
    const char *name, *type;
    spk_element element;
    int size; /* of an element, in bytes */
    spk_access access;
    int is_array; /* otherwise the count is 1 */
    int64_t count;
    void *data;
    int64_t reserved[3];
} spk_argument;

/* Counts the calls at one place in a program. It is static, and starts as zero. */
typedef struct spk_capture_site {
    int64_t calls, wanted;
    int64_t reserved[2];
} spk_capture_site;

/* A capture that is being written. */
typedef struct spk_capture spk_capture;

/* Counts a call, on any thread, and is true for the one to capture: number `call`, counting from 1,
 * unless SPK_CAPTURE_CALL names another. */
int spk_capture_is_due(spk_capture_site *site, const char *name, int64_t call);

/* These two go before and after the kernel, whose text is `kernel`. Names and written data
 * must last until the end. In the path, %p stands for the process's number and %% for %.
 *
 * The program is meant to carry on whatever happens, so a failure is also printed on standard
 * error. It leaves the file as it was, and *out NULL, with which the end does nothing. */
spk_status spk_capture_begin(const spk_capture_site *site, const char *name, const char *path,
                             const char *kernel, int count, const spk_argument arguments[],
                             spk_capture **out);
spk_status spk_capture_end(spk_capture *capture);

/* A driver's two functions. The first calls the kernel. The second says whether the arrays are long
 * enough for the scalars as they now are, by spk_replay_fits(). */
typedef void (*spk_replay_kernel)(const spk_argument arguments[]);
typedef int (*spk_replay_check)(const spk_argument arguments[]);

/* Whether `needed` is from `least` to the array's count. If not, spk_last_error() says so. */
int spk_replay_fits(const spk_argument *array, int64_t least, int64_t needed);

/* The whole of a driver: reads its command line and the capture (`path`, unless that names
 * another), replays, prints the outcome and returns the exit code. The capture must have these
 * arguments, whose counts and data are not used. With no `check`, no scalar may be changed. */
int spk_replay_main(int argc, char *argv[], const char *path, int count,
                    const spk_argument arguments[], spk_replay_kernel kernel,
                    spk_replay_check check);

/* What stands between <<< and >>> in the launch of a kernel on a device. */
typedef struct spk_launch {
    int grid[3], block[3];
    int64_t shared; /* bytes of dynamic shared memory */
    void *stream;   /* is not saved, and is NULL in a replay */
    int64_t reserved[3];
} spk_launch;

/* The ways to a device, which spkernels/capture.cuh gives for CUDA. Each returns NULL, or why it
 * failed. A wait fails if earlier work has. A copy goes between any two kinds of memory, and is
 * complete on return. Allocated memory is aligned to 64 bytes. */
typedef const char *(*spk_capture_wait)(void *stream);
typedef const char *(*spk_capture_copy)(void *to, const void *from, size_t bytes, void *stream);
typedef const char *(*spk_replay_allocate)(void **memory, size_t bytes);
typedef void (*spk_replay_release)(void *memory);

typedef struct spk_capture_device {
    spk_capture_wait wait;
    spk_capture_copy copy;
    spk_replay_allocate allocate;
    spk_replay_release release;
    int64_t reserved[4];
} spk_capture_device;

/* spk_capture_begin() for a launch. It and the end wait for the stream, and read arrays through the
 * device. Scalars are on the host. */
spk_status spk_capture_begin_launch(const spk_capture_site *site, const char *name,
                                    const char *path, const char *kernel, int count,
                                    const spk_argument arguments[], const spk_launch *launch,
                                    const spk_capture_device *device, spk_capture **out);

/* Launches the kernel in this shape, waits for it and times it. Returns NULL, or why it failed. */
typedef const char *(*spk_replay_launcher)(const spk_argument arguments[], const spk_launch *launch,
                                           double *seconds);

/* spk_replay_main() for a launch. The launcher's arrays are on the device; the check's are not. */
int spk_replay_launch_main(int argc, char *argv[], const char *path, int count,
                           const spk_argument arguments[], spk_replay_launcher launcher,
                           spk_replay_check check, const spk_capture_device *device);

#ifdef __cplusplus
}
#endif

#endif
