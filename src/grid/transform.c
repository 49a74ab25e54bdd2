#include "exchange.h"

#include "dawn21/base/memory.h"

#include <string.h>

Transform *transform_create(Grid *grid, int planes, int side, int highest) {
    Transform *transform = NEW(Transform, 1);
    transform->grid = grid;
    transform->slab = slab_of(grid->slab.ranks, planes, side);
    transform->rows_x = rows_up_to(highest < planes / 2 ? highest : planes / 2);
    transform->rows = rows_up_to(highest < side / 2 ? highest : side / 2);
    transform->stride = padded(transform->rows);
    transform->exchange = exchange_create(transform);
    return transform;
}

void transform_destroy(Transform *transform) {
    if (!transform) return;
    exchange_destroy(transform->exchange);
    free(transform->row_of_step);
    free(transform);
}

void transform_put_sheet(Transform *transform, int step, const float *sheet) {
    if (transform->row_of_step[step] >= 0)
        axis_to_points(grid_axis(transform->grid, transform->slab.planes), transform->rows_x,
                       transform->stride, (Columns){(float *)sheet, transform->stride},
                       exchange_sheet(transform->exchange, step));
    exchange_send(transform->exchange, step);
}

void transform_take_sheet(Transform *transform, int step, float *sheet) {
    exchange_fetch(transform->exchange, step);
    if (transform->row_of_step[step] >= 0)
        axis_to_coefficients(grid_axis(transform->grid, transform->slab.planes), transform->rows_x,
                             transform->stride, exchange_sheet(transform->exchange, step),
                             (Columns){sheet, transform->stride});
}

/* Rows are short, so a call to memcpy would cost more than the copy. */
static inline void copy_row(float *to, const float *from, int n) {
    for (int i = 0; i < n; i += LANES) memcpy(to + i, from + i, LANES * sizeof(float));
}

void transform_load(const Transform *transform, int x, float *coefficients) {
    for (int row = 0; row < transform->rows; row++)
        copy_row(coefficients + row * transform->stride, exchange_plane_row(transform->exchange, x, row),
                 transform->stride);
}

void transform_store(Transform *transform, int x, const float *coefficients) {
    for (int row = 0; row < transform->rows; row++)
        copy_row(exchange_plane_row(transform->exchange, x, row), coefficients + row * transform->stride,
                 transform->stride);
}

/* Interleaves the two halves of a tile. Four such shuffles transpose it, all in vector registers. */
static inline void shuffle(const float *restrict from, float *restrict to) {
    enum { HALF = LANES * LANES / 2 };
#pragma omp simd
    for (int i = 0; i < HALF; i++) to[2 * i] = from[i], to[2 * i + 1] = from[HALF + i];
}

/* From [height][width] to [width][height], both multiples of LANES. */
static void transpose(const float *from, int height, int width, float *to) {
    for (int i = 0; i < height; i += LANES) {
        for (int j = 0; j < width; j += LANES) {
            float a[LANES * LANES], b[LANES * LANES];
            for (int k = 0; k < LANES; k++)
                copy_row(a + k * LANES, from + (size_t)(i + k) * width + j, LANES);
            shuffle(a, b), shuffle(b, a), shuffle(a, b), shuffle(b, a);
            for (int k = 0; k < LANES; k++) copy_row(to + (size_t)(j + k) * height + i, a + k * LANES, LANES);
        }
    }
}

/* From coefficients in the grid's first scratch plane. */
static void scratch_to_plane(Transform *transform, float *plane) {
    const int side = transform->slab.side, rows = transform->rows, stride = transform->stride;
    Axis *axis = grid_axis(transform->grid, side);
    float *first = transform->grid->scratch[0], *second = transform->grid->scratch[1];
    axis_to_points(axis, rows, stride, (Columns){first, stride}, (Columns){second, stride});
    transpose(second, padded(side), stride, first);
    axis_to_points(axis, rows, side, (Columns){first, padded(side)}, (Columns){plane, side});
}

void transform_take_plane(Transform *transform, int x, float *plane) {
    transform_load(transform, x, transform->grid->scratch[0]);
    scratch_to_plane(transform, plane);
}

void transform_put_plane(Transform *transform, int x, const float *plane) {
    const int side = transform->slab.side, rows = transform->rows, stride = transform->stride;
    Axis *axis = grid_axis(transform->grid, side);
    float *first = transform->grid->scratch[0], *second = transform->grid->scratch[1];
    axis_to_coefficients(axis, rows, side, (Columns){(float *)plane, side}, (Columns){first, padded(side)});
    memset(first + rows * padded(side), 0, (stride - rows) * padded(side) * sizeof(float));
    transpose(first, stride, padded(side), second);
    axis_to_coefficients(axis, rows, stride, (Columns){second, stride}, (Columns){first, stride});
    transform_store(transform, x, first);
}

static float derivative_factor(int row, int order, float fundamental) {
    const float k = fundamental * row_derivative(row);
    return order == 0 ? 1 : order == 1 ? k : -k * k;
}

void transform_derivative(Transform *transform, const float *coefficients, int order_y, int order_z,
                          float *plane) {
    const int stride = transform->stride;
    const float fundamental = transform->grid->fundamental;
    float along_y[stride];
    for (int j = 0; j < stride; j++) along_y[j] = derivative_factor(j, order_y, fundamental);
    for (int row = 0; row < transform->rows; row++) {
        const float *from = coefficients + (row ^ order_z % 2) * stride;
        float *to = transform->grid->scratch[0] + row * stride;
        const float along_z = derivative_factor(row, order_z, fundamental);
        if (order_y % 2) {
#pragma omp simd
            for (int j = 0; j < stride; j += 2)
                to[j] = along_z * along_y[j] * from[j + 1], to[j + 1] = along_z * along_y[j + 1] * from[j];
        } else {
#pragma omp simd
            for (int j = 0; j < stride; j++) to[j] = along_z * along_y[j] * from[j];
        }
    }
    scratch_to_plane(transform, plane);
}
