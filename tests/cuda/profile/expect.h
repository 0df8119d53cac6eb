#ifndef TESTS_CUDA_PROFILE_EXPECT_H
#define TESTS_CUDA_PROFILE_EXPECT_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <spkernels.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static void expect(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: FAILED: %s\n", file, line, text);
        exit(1);
    }
}

static double figure(const char *region, const char *metric)
{
    double value = 0;
    const spk_status status = spk_profile_get(region, metric, &value);
    EXPECT(status == (isnan(value) ? SPK_UNSUPPORTED : SPK_OK));
    return value;
}

static bool has_no_figures(const char *region)
{
    static const char *const metrics[] = {
        "launches",  "device_seconds",      "registers",
        "occupancy", "static_shared_bytes", "dynamic_shared_bytes"};
    for (const char *metric : metrics)
        if (!isnan(figure(region, metric)))
            return false;
    return true;
}

#endif
