/* An explosion in uniform rock, and the speed of its P wave between two receivers.
 *
 *     cc wave.c -lspkernels
 */
#include <stdio.h>

#include <spkernels.h>

enum { NX = 56, NY = 32, NZ = 32, CELLS = NX * NY * NZ, STEPS = 110 };

static float density[CELLS], lambda[CELLS], mu[CELLS], traces[2][STEPS];

static int peak(const float *trace)
{
    int step = 0;
    for (int n = 1; n < STEPS; n++)
        step = trace[n] > trace[step] ? n : step;
    return step;
}

int main(void)
{
    const float vp = 4000, vs = 2300;
    for (int i = 0; i < CELLS; i++) {
        density[i] = 2500;
        mu[i] = density[i] * vs * vs;
        lambda[i] = density[i] * vp * vp - 2 * mu[i];
    }
    spk_wave_model model = {.nx = NX, .ny = NY, .nz = NZ, .sponge_width = 10};
    model.dx = model.dy = model.dz = 50;
    model.dt = 0.005f;
    model.density = density;
    model.lambda = lambda;
    model.mu = mu;
    const spk_wave_source explosion = {
        .x = 600, .y = 800, .z = 800, .moment = {1e12, 1e12, 1e12}, .duration = 0.15};
    const double north[] = {1200, 2200};

    spk_wave *w = NULL;
    spk_status status = spk_wave_create(&model, &w);
    if (status == SPK_OK)
        status = spk_wave_add_source(w, &explosion);
    for (int r = 0; status == SPK_OK && r < 2; r++)
        status = spk_wave_add_receiver(w, SPK_VX, north[r], 800, 800, NULL);
    if (status == SPK_OK)
        status = spk_wave_step(w, STEPS);
    for (int r = 0; status == SPK_OK && r < 2; r++)
        status = spk_wave_get_trace(w, r, 0, STEPS, traces[r]);
    spk_wave_destroy(w);

    if (status != SPK_OK) {
        fprintf(stderr, "%s\n", spk_last_error());
        return 1;
    }
    const double speed =
        (north[1] - north[0]) / ((peak(traces[1]) - peak(traces[0])) * (double)model.dt);
    printf("the peak travels at %.0f m/s, in rock of 4000 m/s\n", speed);
    return speed < 3800 || speed > 4200;
}
