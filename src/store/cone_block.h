/* cone_block.h: what the lightcone's writer and reader share. Files have the line of sight as their last
 * axis, where a single slice is scattered all over. So slices pass through memory in blocks. */
#pragma once

#include <stddef.h>

#define CONE_GROUP "/lightcone/"

/* As many slices as fit in `bytes`, within reason. */
static inline size_t block_depth(size_t cells, size_t slices, double bytes) {
    size_t depth = 256;
    while (depth > 4 && (double)depth * cells * cells * sizeof(float) > bytes) depth /= 2;
    return depth < slices ? depth : slices;
}

/* to[j * to_stride + i] = from[i * from_stride + j], for i < rows and j < columns. */
static inline void transpose(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                             size_t to_stride) {
    enum { TILE = 16 };
    for (size_t first = 0; first < rows; first += TILE)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = first; i < first + TILE && i < rows; i++)
                to[j * to_stride + i] = from[i * from_stride + j];
}
