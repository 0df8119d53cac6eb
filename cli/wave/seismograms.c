/* Seismograms as CSV and as SAC: velocity in m/s, to the north, the east and up. */
#include <math.h>
#include <string.h>

#include "cli/wave/results.h"
#include "lib/core/memory.h"

/* The component comes first, so that no spreadsheet takes a name for a formula. */
static void write_heading(FILE *out, const char *component, const char *name)
{
    const char *quote = strpbrk(name, ",;\"") ? "\"" : "";
    (void)fprintf(out, ",%s%s_", quote, component);
    for (const char *c = name; *c; c++)
        (void)fprintf(out, *c == '"' ? "%c\"" : "%c", *c);
    (void)fputs(quote, out);
}

void write_csv(FILE *out, const results *r, int number)
{
    (void)number;
    static const char *const components[] = {"north", "east", "up"};
    const scenario *s = r->scenario;
    (void)fputs("time", out);
    for (int i = 0; i < s->station_count; i++)
        for (int c = 0; c < COMPONENTS; c++)
            write_heading(out, components[c], s->stations[i].name);
    for (int n = 0; n < s->steps; n++) {
        (void)fprintf(out, "\n%.12g", time_after(s, n + 1));
        for (int i = 0; i < s->station_count; i++)
            for (int c = 0; c < COMPONENTS; c++)
                (void)fprintf(out, ",%.9g", (double)trace_of(r, i, c)[n]);
    }
    (void)fputc('\n', out);
}

/* Version 6 of the header, in this machine's byte order. The names are those of SAC's manual. */
typedef struct {
    float real[70];
    int32_t integer[40];
    char text[24][SAC_NAME];
} sac_header;

enum {
    DELTA,
    DEPMIN,
    DEPMAX,
    B = 5,
    E,
    O,
    STDP = 34,
    EVDP = 38,
    USER0 = 40,
    DIST = 50,
    AZ,
    BAZ,
    DEPMEN = 56,
    CMPAZ,
    CMPINC
};
enum { NZYEAR, NZJDAY, NZHOUR, NZMIN, NZSEC, NZMSEC, NVHDR, NPTS = 9, IFTYPE = 15, IDEP, IZTYPE };
enum { LEVEN = 35, LPSPOL, LOVROK, LCALDA };
enum { KSTNM, KEVNM_END = 2, KUSER0 = 17, KCMPNM = 20 };
enum { UNDEFINED = -12345, ITIME = 1, IUNKN = 5, IO = 11 };

static void set_text(char field[SAC_NAME], const char *text)
{
    memset(field, ' ', SAC_NAME);
    for (int i = 0; i < SAC_NAME && text[i]; i++)
        field[i] = (char)((unsigned char)text[i] < 0x7f ? text[i] : '?');
}

static sac_header blank_header(void)
{
    sac_header h;
    for (int i = 0; i < SPKI_COUNT(h.real); i++)
        h.real[i] = UNDEFINED;
    for (int i = 0; i < SPKI_COUNT(h.integer); i++)
        h.integer[i] = i < LEVEN && i > NZMSEC ? UNDEFINED : 0;
    for (int i = 0; i < SPKI_COUNT(h.text); i++)
        set_text(h.text[i], i == KEVNM_END ? "" : "-12345");
    h.integer[NVHDR] = 6;
    return h;
}

static void describe_samples(sac_header *h, const scenario *s, const float *samples)
{
    double sum = 0;
    h->real[DEPMIN] = h->real[DEPMAX] = samples[0];
    for (int n = 0; n < s->steps; n++) {
        h->real[DEPMIN] = fminf(h->real[DEPMIN], samples[n]);
        h->real[DEPMAX] = fmaxf(h->real[DEPMAX], samples[n]);
        sum += (double)samples[n];
    }
    h->real[DEPMEN] = (float)(sum / s->steps);
    h->real[DELTA] = (float)s->dt;
    h->real[B] = (float)time_after(s, 1);
    h->real[E] = (float)time_after(s, s->steps);
    h->real[O] = 0;
    h->integer[NZYEAR] = 1970;
    h->integer[NZJDAY] = 1;
    h->integer[NPTS] = s->steps;
    h->integer[IFTYPE] = ITIME;
    h->integer[IZTYPE] = IO;
    h->integer[IDEP] = IUNKN; /* SAC's own code for a velocity would mean nm/s */
    set_text(h->text[KUSER0], "m/s");
    h->integer[LEVEN] = h->integer[LPSPOL] = h->integer[LOVROK] = true;
}

static void describe_place(sac_header *h, const station *at, const spk_wave_source *from)
{
    const double north = at->place[0] - from->x, east = at->place[1] - from->y;
    const double azimuth = atan2(east, north) * 180 / M_PI;
    h->real[DIST] = (float)(hypot(north, east) / 1000);
    h->real[AZ] = (float)fmod(azimuth + 360, 360);
    h->real[BAZ] = (float)fmod(azimuth + 180, 360);
    h->real[STDP] = (float)at->place[2];
    h->real[EVDP] = (float)(from->z / 1000);
    for (int axis = 0; axis < 3; axis++)
        h->real[USER0 + axis] = (float)at->place[axis];
    set_text(h->text[KSTNM], at->name);
}

void write_sac(FILE *out, const results *r, int number)
{
    static const struct {
        const char *name;
        float azimuth, inclination;
    } components[] = {{"N", 0, 90}, {"E", 90, 90}, {"Z", 0, 0}};
    const scenario *s = r->scenario;
    const int c = number % COMPONENTS;
    const float *samples = trace_of(r, number / COMPONENTS, c);
    sac_header h = blank_header();
    describe_samples(&h, s, samples);
    describe_place(&h, &s->stations[number / COMPONENTS], &s->sources[0].wave);
    set_text(h.text[KCMPNM], components[c].name);
    h.real[CMPAZ] = components[c].azimuth;
    h.real[CMPINC] = components[c].inclination;
    (void)fwrite(&h, sizeof h, 1, out);
    (void)fwrite(samples, sizeof *samples, (size_t)s->steps, out);
}
