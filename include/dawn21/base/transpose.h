/* transpose.h: swapping the axes of a block of floats. */
#pragma once

#include <stddef.h>

/* to[j * to_stride + i] = from[i * from_stride + j], for i < rows and j < columns. */
static inline void transpose(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                             size_t to_stride) {
    enum { TILE = 16 };
    for (size_t first = 0; first < rows; first += TILE)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = first; i < first + TILE && i < rows; i++)
                to[j * to_stride + i] = from[i * from_stride + j];
}
