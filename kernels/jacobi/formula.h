/* Himeno's formula, for scalars and vectors and for any way of reaching the data.
 *
 * C(name) is a coefficient at the point, P(di, dj, dk) is p at that offset from it, and
 * FMA(x, y, z) is x y + z. Naming each multiply-add leaves the compiler no choice of which to fuse,
 * so a point gets the same bits from whichever copy of a loop it falls in.
 */
#ifndef SPKI_KERNELS_JACOBI_FORMULA_H
#define SPKI_KERNELS_JACOBI_FORMULA_H

#define JACOBI_AXES(FMA, C, P)               \
    FMA(C(SPKI_A0), P(1, 0, 0),              \
        FMA(C(SPKI_A1), P(0, 1, 0),          \
            FMA(C(SPKI_A2), P(0, 0, 1),      \
                FMA(C(SPKI_C0), P(-1, 0, 0), \
                    FMA(C(SPKI_C1), P(0, -1, 0), FMA(C(SPKI_C2), P(0, 0, -1), C(SPKI_SOURCE)))))))

/* p at an offset, less p at its opposite in i and j. */
#define JACOBI_ACROSS(P, di, dj, dk) (P(di, dj, dk) - P(-(di), -(dj), dk))

#define JACOBI_SUM(FMA, C, P, ACROSS)                                          \
    FMA(C(SPKI_B0), (P(1, 1, 0) - P(1, -1, 0)) - (P(-1, 1, 0) - P(-1, -1, 0)), \
        FMA(C(SPKI_B1), ACROSS(P, 0, 1, 1) - ACROSS(P, 0, 1, -1),              \
            FMA(C(SPKI_B2), ACROSS(P, 1, 0, 1) - ACROSS(P, 1, 0, -1), JACOBI_AXES(FMA, C, P))))

/* ss, for a kernel with its own way to those differences, and for any other. */
#define JACOBI_CHANGE_WITH(FMA, C, P, ACROSS) \
    (FMA(JACOBI_SUM(FMA, C, P, ACROSS), C(SPKI_A3), -P(0, 0, 0)) * C(SPKI_BND))
#define JACOBI_CHANGE(FMA, C, P) JACOBI_CHANGE_WITH(FMA, C, P, JACOBI_ACROSS)

/* ss as it enters gosa: a NaN if the new p has overflowed. */
#define JACOBI_CHECKED(change, next) ((change) + 0 * (next))

#endif
