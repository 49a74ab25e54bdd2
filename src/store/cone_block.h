/* cone_block.h: what the lightcone's writer and reader share. Files have the line of sight as their last
 * axis, where a single slice is scattered all over. So slices pass through memory in blocks. */
#pragma once

#include "dawn21/base/transpose.h"

#define CONE_GROUP "/lightcone/"

/* As many slices as fit in `bytes`, within reason. */
static inline size_t block_depth(size_t cells, size_t slices, double bytes) {
    size_t depth = 256;
    while (depth > 4 && (double)depth * cells * cells * sizeof(float) > bytes) depth /= 2;
    return depth < slices ? depth : slices;
}
