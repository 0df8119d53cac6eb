#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/harness.h"
#include "tuner/chart.h"

/* The caller frees the text. */
static char *draw(const char *text, const double *x, const double *y, int count)
{
    const spki_series series = {text, count, x, y, SPKI_LINE};
    const spki_chart chart = {text, {text, true}, {text, false}, 1, &series};
    char *svg = NULL;
    size_t length;
    FILE *out = open_memstream(&svg, &length);
    REQUIRE(out);
    spki_write_charts(out, &chart, 1);
    REQUIRE(fclose(out) == 0);
    return svg;
}

TEST(chart, text_stays_text)
{
    char *svg = draw("<b a=\"'\">&\x01", NULL, NULL, 0);
    CHECK(!strstr(svg, "<b") && !strchr(svg, '\x01'));
    CHECK(strstr(svg, ">&#60;b a=&#34;&#39;&#34;&#62;&#38; </text>") != NULL);
    free(svg);
}

TEST(chart, points_lie_on_their_scales)
{
    /* The plot runs from 64 to 680 across, and from 308 up to 40. */
    char *svg = draw("line", (double[]){1, 4, 16}, (double[]){0, 30, 60}, 3);
    CHECK(strstr(svg, "M64.0 308.0h0L372.0 174.0L680.0 40.0\"") != NULL);
    free(svg);
}

TEST(chart, a_point_that_cannot_be_shown_breaks_the_line)
{
    char *svg =
        draw("line", (double[]){1, 2, 0, 8, 16}, (double[]){0, (double)NAN, 1, HUGE_VAL, 60}, 5);
    CHECK(strstr(svg, "M64.0 308.0h0M680.0 40.0h0\"") != NULL);
    CHECK(!strstr(svg, "nan") && !strstr(svg, "inf"));
    free(svg);
}
