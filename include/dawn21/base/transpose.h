/* transpose.h: swapping the axes of a block of floats. */
#pragma once

#include <stddef.h>
#include <string.h>

enum { TRANSPOSE_TILE = 16 };

/* Interleaves the two halves of a tile, which rotates the bits of every index by one. */
static inline void riffle_tile(const float *restrict from, float *restrict to) {
    enum { HALF = TRANSPOSE_TILE * TRANSPOSE_TILE / 2 };
#pragma omp simd
    for (int i = 0; i < HALF; i++) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[HALF + i];
    }
}

/* One whole square tile. Four riffles swap its rows and columns, all in vector registers. */
static inline void transpose_tile(const float *from, size_t from_stride, float *to, size_t to_stride) {
    enum { SIDE = TRANSPOSE_TILE };
    float a[SIDE * SIDE], b[SIDE * SIDE];
    for (int i = 0; i < SIDE; i++) memcpy(a + i * SIDE, from + i * from_stride, SIDE * sizeof(float));
    riffle_tile(a, b);
    riffle_tile(b, a);
    riffle_tile(a, b);
    riffle_tile(b, a);
    for (int i = 0; i < SIDE; i++) memcpy(to + i * to_stride, a + i * SIDE, SIDE * sizeof(float));
}

/* A block of any size: to[j * to_stride + i] = from[i * from_stride + j], for i < rows and j < columns. */
static inline void transpose(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                             size_t to_stride) {
    for (size_t first = 0; first < rows; first += TRANSPOSE_TILE)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = first; i < first + TRANSPOSE_TILE && i < rows; i++)
                to[j * to_stride + i] = from[i * from_stride + j];
}
