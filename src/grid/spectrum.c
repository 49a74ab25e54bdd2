#include "dawn21/grid/spectrum.h"

#include "dawn21/base/memory.h"

#include <string.h>

Spectrum spectrum_create(const Grid *grid, int highest) {
    const int rows = rows_up_to(highest), rank = grid->slab.ranks.rank;
    Spectrum spectrum = {.rows = rows, .stride = padded(rows), .sheet = NEW(float *, rows)};
    const size_t sheet_size = (size_t)rows * spectrum.stride;
    size_t owned = 0;
    for (int row = 0; row < rows; row++) owned += grid_row_owner(grid, row) == rank;
    float *next = spectrum.storage = NEW(float, owned * sheet_size);
    for (int row = 0; row < rows; row++)
        if (grid_row_owner(grid, row) == rank) spectrum.sheet[row] = next, next += sheet_size;
    return spectrum;
}

void spectrum_destroy(Spectrum *spectrum) {
    free(spectrum->sheet);
    free(spectrum->storage);
    *spectrum = (Spectrum){0};
}

void spectrum_from_planes(Spectrum *spectrum, Transform *transform) {
    float *sheet = transform->grid->scratch[2];
    for (int step = 0; step < transform->steps; step++) {
        const int row_z = transform->row_of_step[step];
        transform_take_sheet(transform, step, sheet);
        for (int row_x = 0; row_z >= 0 && row_x < transform->rows_x; row_x++)
            memcpy(spectrum->sheet[row_z] + row_x * spectrum->stride, sheet + row_x * transform->stride,
                   transform->stride * sizeof(float));
    }
}

void spectrum_from_field(Spectrum *spectrum, Transform *transform, const float *field) {
    for (int x = 0; x < transform->slab.count; x++) transform_put_plane(transform, x, field + x * transform->slab.area);
    spectrum_from_planes(spectrum, transform);
}

/* `m2_xz` is the share of m2 that is the same all along this row. */
static inline void filter_row(const float *from, Filter filter, int m2_xz, int n, float *to) {
    const int room = filter.cut - m2_xz;
    for (int first = 0; first < n; first += LANES) {
        if (first * first > 4 * room) {
            memset(to + first, 0, LANES * sizeof(float));
        } else if (!filter.table) {
#pragma omp simd
            for (int j = first; j < first + LANES; j++) to[j] = (j >> 1) * (j >> 1) <= room ? from[j] : 0;
        } else {
            for (int j = first; j < first + LANES; j += 2) {
                const int m2_y = (j >> 1) * (j >> 1);
                const float factor = m2_y <= room ? filter.table[m2_xz + m2_y] : 0;
                to[j] = factor * from[j], to[j + 1] = factor * from[j + 1];
            }
        }
    }
}

void spectrum_to_planes(const Spectrum *spectrum, Filter filter, Transform *transform) {
    float *sheet = transform->grid->scratch[2];
    for (int step = 0; step < transform->steps; step++) {
        const int row_z = transform->row_of_step[step], m_z = row_z / 2;
        for (int row_x = 0; row_z >= 0 && row_x < transform->rows_x; row_x++)
            filter_row(spectrum->sheet[row_z] + row_x * spectrum->stride, filter,
                       m_z * m_z + (row_x / 2) * (row_x / 2), transform->stride, sheet + row_x * transform->stride);
        transform_put_sheet(transform, step, sheet);
    }
}

void spectrum_to_field(const Spectrum *spectrum, Filter filter, Transform *transform, float *field) {
    spectrum_to_planes(spectrum, filter, transform);
    for (int x = 0; x < transform->slab.count; x++) transform_take_plane(transform, x, field + x * transform->slab.area);
}
