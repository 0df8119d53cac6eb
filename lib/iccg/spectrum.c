#include "lib/iccg/spectrum.h"

#include <float.h>
#include <math.h>

void spki_spectrum_add(spki_spectrum *spectrum, double alpha, double beta)
{
    if (spectrum->rows == SPKI_SPECTRUM_STEPS || !(alpha > 0))
        return;
    const double carried = spectrum->rows > 0 ? beta / spectrum->last_alpha : 0;
    spectrum->row[spectrum->rows] = (spki_lanczos_row){
        1 / alpha + carried, spectrum->rows > 0 ? carried / spectrum->last_alpha : 0};
    spectrum->rows++;
    spectrum->last_alpha = alpha;
}

/* Bisection on a logarithmic scale. T - s I has all its pivots positive when s is below the least
 * eigenvalue and all negative when s is above the greatest. Both ends share each pass, since the
 * divisions of one would wait on each other. */
double spki_spectrum_condition(const spki_spectrum *spectrum)
{
    if (spectrum->rows <= 1)
        return spectrum->rows;
    const spki_lanczos_row *row = spectrum->row;
    double largest = 0;
    for (int k = 0; k < spectrum->rows; k++)
        largest = row[k].diagonal > largest ? row[k].diagonal : largest;
    double least[2] = {DBL_EPSILON * largest, largest}, greatest[2] = {largest, 3 * largest};
    while (least[1] > 1.01 * least[0]) {
        const double low = sqrt(least[0] * least[1]), high = sqrt(greatest[0] * greatest[1]);
        double low_pivot = 1, high_pivot = -1;
        bool below = true, above = true;
        for (int k = 0; k < spectrum->rows && (below || above); k++) {
            low_pivot = row[k].diagonal - low - row[k].coupling_squared / low_pivot;
            high_pivot = row[k].diagonal - high - row[k].coupling_squared / high_pivot;
            below &= low_pivot > 0;
            above &= high_pivot < 0;
        }
        least[!below] = low;
        greatest[above] = high;
    }
    return fmax(1, greatest[0] / least[1]);
}
