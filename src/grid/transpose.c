#include "dawn21/grid/axis.h"

#include "dawn21/base/transpose.h"

_Static_assert((int)LANES == (int)TRANSPOSE_TILE, "padded arrays must be whole tiles");

void transpose_tiles(int rows, int width, Columns from, Columns to) {
    for (int i = 0; i < rows; i += LANES)
        for (int j = 0; j < width; j += LANES)
            transpose_tile(from.at + i * from.stride + j, from.stride, to.at + j * to.stride + i, to.stride);
}
