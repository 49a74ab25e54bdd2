/* grid.h: a periodic box on a group of ranks, and the working memory that all its transforms share. */
#pragma once

#include "dawn21/grid/axis.h"
#include "dawn21/grid/slab.h"

#define CELL_RADIUS 0.620350491 /* of a sphere with the volume of a unit cube */

enum { GRID_MAX_AXES = 24 };

typedef struct {
    Slab slab; /* of a field at the box's own resolution */
    int cells;
    double length;      /* [Mpc] */
    double fundamental; /* 2 pi / length [1/Mpc] */
    float *scratch[3];  /* a padded plane each; any transform may overwrite them */
    struct {
        int n;
        Axis *axis;
    } axes[GRID_MAX_AXES];
} Grid;

/* Transforms on it may have up to `largest_side` points along an axis. */
Grid *grid_create(Ranks ranks, int cells, double length, int largest_side);
void grid_destroy(Grid *grid);

Axis *grid_axis(Grid *grid, int n); /* made on first use, and kept */

/* The rank that holds the coefficients of this row along z. Modes are dealt out in turn, so that smooth
 * fields keep every rank busy, and a finer grid's modes lie with their aliases on this one. */
static inline int grid_row_owner(const Grid *grid, int row) {
    return alias_of(row / 2, grid->cells) % grid->slab.ranks.size;
}

/* Lists this rank's share of the first `rows` z rows, padded with -1 to `steps` entries. Returns the largest
 * share of any rank. */
int grid_deal_rows(const Grid *grid, int rows, int steps, int *row_of_step);

/* The fewest points per side, from a few sizes, that hold modes up to `highest`; at most the box's cells. */
int grid_coarsest_side(const Grid *grid, double highest);
