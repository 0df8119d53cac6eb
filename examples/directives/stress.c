/* The stress update of a seismic wave code, whose loops may be fused, split, or both. */
#include <stdio.h>

enum { N = 24, STEPS = 4 };
static float lambda[N][N][N], mu[N][N][N], damping[N];
static float dxvx[N][N][N], dyvy[N][N][N], dzvz[N][N][N];
static float exy[N][N][N], exz[N][N][N], eyz[N][N][N];
static float sxx[N][N][N], syy[N][N][N], szz[N][N][N], sxy[N][N][N], sxz[N][N][N], syz[N][N][N];

static void update_stress(int nx, int ny, int nz, float dt)
{
#pragma oat install LoopFusionSplit region start
#pragma oat name Stress
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < nx; i++) {
#pragma oat SplitPointCopyDef region start
                const float rigidity = mu[k][j][i] * dt;
                const float q = damping[i] * damping[j] * damping[k];
#pragma oat SplitPointCopyDef region end
                const float bulk =
                    lambda[k][j][i] * dt * (dxvx[k][j][i] + dyvy[k][j][i] + dzvz[k][j][i]);
                sxx[k][j][i] = (sxx[k][j][i] + bulk + 2 * rigidity * dxvx[k][j][i]) * q;
                syy[k][j][i] = (syy[k][j][i] + bulk + 2 * rigidity * dyvy[k][j][i]) * q;
                szz[k][j][i] = (szz[k][j][i] + bulk + 2 * rigidity * dzvz[k][j][i]) * q;
#pragma oat SplitPoint(k, j, i)
#pragma oat SplitPointCopyInsert
                sxy[k][j][i] = (sxy[k][j][i] + rigidity * exy[k][j][i]) * q;
                sxz[k][j][i] = (sxz[k][j][i] + rigidity * exz[k][j][i]) * q;
                syz[k][j][i] = (syz[k][j][i] + rigidity * eyz[k][j][i]) * q;
            }
#pragma oat install LoopFusionSplit region end
}

int main(void)
{
    for (int k = 0; k < N; k++)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++) {
                lambda[k][j][i] = mu[k][j][i] = damping[i] = 1;
                dxvx[k][j][i] = exy[k][j][i] = (float)i;
                dyvy[k][j][i] = exz[k][j][i] = (float)j;
                dzvz[k][j][i] = eyz[k][j][i] = (float)k;
            }
#pragma oat call OAT_ATexec(OAT_INSTALL, OAT_InstallRoutines)
    for (int step = 0; step < STEPS; step++)
        update_stress(N, N, N, 1.0F / STEPS);

    int wrong = 0;
    for (int k = 0; k < N; k++)
        for (int j = 0; j < N; j++)
            for (int i = 0; i < N; i++)
                wrong += sxx[k][j][i] + syy[k][j][i] + szz[k][j][i] != (float)(5 * (i + j + k)) ||
                         sxy[k][j][i] + sxz[k][j][i] + syz[k][j][i] != (float)(i + j + k);
    printf("%d wrong cells\n", wrong);
    return wrong != 0;
}
