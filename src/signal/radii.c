#include "dawn21/signal/radii.h"

#include "dawn21/base/memory.h"
#include "dawn21/grid/grid.h"

#include <math.h>

static const double SHARP_K = 0.413566994; /* a mode is kept if this times k R is at most 1 */

Radius *radii_create(const SignalConfig *config, double largest, int *count) {
    const double length = config->box.length, cell = length / config->box.cells,
                 step = config->physics.radius_step;
    const double least = CELL_RADIUS * fmax(cell, 1), top = fmax(fmin(largest, CELL_RADIUS * length), least);
    /* As in 21cmFAST: the top, then least x step^n for n from just below it down to 2, then the least. */
    const int rungs = fmax(ceil(log(top / least) / log(step)) - 2, 0);
    *count = top > least ? rungs + 2 : 1;
    Radius *radii = NEW(Radius, *count);
    for (int i = 0; i < *count; i++) {
        const int n = i == *count - 1 ? 0 : *count - i;
        const double radius = i == 0 ? top : least * pow(step, n);
        const int stride = config->physics.electron_stride, nearest = (n + stride / 2) / stride * stride;
        radii[i] = (Radius){radius, n > 0 || cell < 1, (int)pow(length / (2 * M_PI * SHARP_K * radius), 2),
                            nearest < 2 ? *count - 1 : (int)fmax(*count - nearest, 0)};
    }
    return radii;
}
