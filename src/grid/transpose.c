#include "dawn21/grid/axis.h"

#include <string.h>

/* Interleaves the two halves of a tile. Four such shuffles transpose it, all in vector registers. */
static inline void shuffle(const float *restrict from, float *restrict to) {
    enum { HALF = LANES * LANES / 2 };
#pragma omp simd
    for (int i = 0; i < HALF; i++) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[HALF + i];
    }
}

void transpose_tiles(int rows, int width, Columns from, Columns to) {
    for (int i = 0; i < rows; i += LANES) {
        for (int j = 0; j < width; j += LANES) {
            float a[LANES * LANES], b[LANES * LANES];
            for (int k = 0; k < LANES; k++)
                memcpy(a + k * LANES, from.at + (i + k) * from.stride + j, LANES * sizeof(float));
            shuffle(a, b);
            shuffle(b, a);
            shuffle(a, b);
            shuffle(b, a);
            for (int k = 0; k < LANES; k++)
                memcpy(to.at + (j + k) * to.stride + i, a + k * LANES, LANES * sizeof(float));
        }
    }
}
