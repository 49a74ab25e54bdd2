/* transform.h: a 3-D Fourier transform over ranks, in two halves that the caller drives.
 *
 *   sheets [x row][y row], one for each z row   <->   the Transform   <->   planes [y][z], one for each x
 *
 * Rows are those of axis.h. A sheet or a plane fits in cache, so a filter before the transform, or physics
 * after it, costs no pass through memory. Only the first `rows` along each axis are kept and paid for.
 * spectrum.h has the loops over whole fields. */
#pragma once

#include "dawn21/grid/grid.h"

typedef struct Exchange Exchange;

typedef struct {
    Grid *grid;
    Slab slab;
    int rows_x, rows; /* along x; along y and z */
    int stride;       /* floats between the rows of a sheet, or of a plane's coefficients */
    int steps;        /* of a loop over sheets; the same on every rank */
    int *row_of_step; /* this rank's z row, or -1 where it has none left */
    Exchange *exchange;
} Transform;

/* For fields of [planes][side][side] points that span the box, and modes up to `highest` along each axis. */
Transform *transform_create(Grid *grid, int planes, int side, int highest);
void transform_destroy(Transform *transform);

/* Collective: every rank calls one of these for every step, in order. An idle step ignores `sheet`. */
void transform_put_sheet(Transform *transform, int step, const float *sheet);
void transform_take_sheet(Transform *transform, int step, float *sheet);

/* For this rank's plane x: take it after all sheets were put, or put all planes before taking sheets. */
void transform_take_plane(Transform *transform, int x, float *plane);
void transform_put_plane(Transform *transform, int x, const float *plane);

/* The same in two steps, through the plane's coefficients [z row][y row], for derivatives along y and z. */
void transform_load(const Transform *transform, int x, float *coefficients);
void transform_store(Transform *transform, int x, const float *coefficients);
/* The plane of (d/dy)^order_y (d/dz)^order_z, in powers of 1/Mpc. Each order is 0, 1 or 2. */
void transform_derivative(Transform *transform, const float *coefficients, int order_y, int order_z,
                          float *plane);

/* Floats in a sheet or in a plane's coefficients. */
static inline size_t transform_sheet_size(const Transform *transform) {
    return (size_t)transform->rows * transform->stride;
}
