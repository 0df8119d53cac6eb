/* The version, and how calls report failure. */
#ifndef SPKERNELS_STATUS_H
#define SPKERNELS_STATUS_H

/* Of these headers, as MAJOR.MINOR.PATCH. */
#define SPK_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. After any but SPK_OK, spk_last_error() has the details. */
typedef enum spk_status {
    SPK_OK = 0,
    SPK_NOT_CONVERGED,         /* the iteration limit came before the tolerance */
    SPK_STAGNATED,             /* rounding errors keep the residual above the tolerance */
    SPK_NOT_POSITIVE_DEFINITE, /* the matrix is indefinite */
    SPK_NOT_SYMMETRIC,         /* entries (i, j) and (j, i) differ by more than rounding */
    SPK_INCONSISTENT,          /* the matrix is singular and b is not in its range */
    SPK_NOT_FINITE,            /* a NaN or an infinity in the input, or a solution that overflows */
    SPK_INVALID_ARGUMENT,      /* a mistake in the call */
    SPK_OUT_OF_MEMORY,         /* on the host or the device */
    SPK_STOPPED,               /* the caller's monitor ended the solve */
    SPK_TOO_LARGE,             /* past a documented limit on size */
    SPK_IO_ERROR,              /* a file could not be opened, read or written */
    SPK_BAD_FILE,              /* a file's contents are malformed */
    SPK_UNSUPPORTED,           /* valid, but beyond this library, this build or this machine */
    SPK_DEVICE_ERROR           /* the GPU or its driver failed */
} spk_status;

/* This thread's last failure: cause, place and remedy. Never NULL; the text lasts until the
 * thread's next call into the library. */
const char *spk_last_error(void);

/* A few words for a status, such as "not converged". */
const char *spk_status_name(spk_status status);

/* The SPK_VERSION of the library that is linked. */
const char *spk_version(void);

#ifdef __cplusplus
}
#endif

#endif
