#include "tests/profile/profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/core/clock.h"
#include "tests/harness.h"

double figure(const char *region, const char *metric)
{
    double value = 0;
    CHECK_OK(spk_profile_get(region, metric, &value));
    return value;
}

spk_status spend(const char *region, double seconds)
{
    const spk_status status = spk_profile_begin(region);
    const double until = spki_seconds() + seconds;
    while (spki_seconds() < until)
        ;
    return status == SPK_OK ? spk_profile_end(region) : status;
}

const char *written(spk_profile_format format, const char *region)
{
    enum { ROOM = 1 << 16 };
    char path[] = P_tmpdir "/spk-profile-XXXXXX", *text = TEST_ARRAY(char, ROOM);
    const int file = mkstemp(path);
    REQUIRE(file >= 0);
    CHECK_OK(spk_profile_write(path, format, region));
    CHECK(read(file, text, ROOM - 1) > 0);
    (void)close(file);
    (void)unlink(path);
    return text;
}
