/* The 27 particles of a cell move together, so they reach at most 3 x 3 x 3 cells, with weights that are a
 * product over the axes. Three small contractions, for LANES cells at once, replace 216 additions by 27. */
#include "dawn21/signal/deposit.h"

#include "dawn21/base/vector_math.h"
#include "dawn21/grid/tally.h"

#include <string.h>

static const double Z_INITIAL = 300;
static const float COUNTS_PER_CELL = 1 << 21; /* at the mean density; leaves room for 1,024 times it */

typedef struct {
    const Particles *particles;
    Tally tally;
    int cells;
    float of_density, of_first_order, of_second_order;
    const int *wrapped; /* index modulo cells, from -margin - 1 to cells + margin */
} Deposit;

typedef float Block[27][LANES];

/* Shares the particles out along the axis that is first in `from`, and makes it the last in `to`.
 * `offset` is the middle particle's place relative to the centre of the middle cell. */
static inline void spread(const Block from, const float offset[LANES], Block to) {
#pragma omp simd
    for (int l = 0; l < LANES; l++) {
        float below[FINE], above[FINE];
#pragma GCC unroll 3
        for (int i = 0; i < FINE; i++) {
            const float place = offset[l] + (i - 1.0f) / FINE;
            above[i] = at_least(place, 0), below[i] = above[i] - place;
        }
#pragma GCC unroll 9
        for (int rest = 0; rest < 9; rest++) {
            const float a = from[rest][l], b = from[9 + rest][l], c = from[18 + rest][l];
            const float down = a * below[0] + b * below[1] + c * below[2];
            const float up = a * above[0] + b * above[1] + c * above[2];
            to[3 * rest][l] = down, to[3 * rest + 1][l] = a + b + c - down - up, to[3 * rest + 2][l] = up;
        }
    }
}

/* The cells from (x, y, z) on along z; x is local. */
static void deposit_run(const Deposit *deposit, int x, int y, int z, int count) {
    const Particles *particles = deposit->particles;
    const size_t n = deposit->cells, side = FINE * n, cell = (x * n + y) * n + z;
    const float mean_mass = COUNTS_PER_CELL / 27;
    _Alignas(64) Block mass, shared;
    for (int i = 0; i < FINE; i++) {
        const float unit = mean_mass * deposit->of_density * particles->density_unit[FINE * x + i];
        for (int jk = 0; jk < 9; jk++) {
            const int8_t *from = particles->density + ((FINE * x + i) * side + FINE * y) * side + jk * n + z;
#pragma omp simd simdlen(LANES)
            for (int l = 0; l < LANES; l++) mass[9 * i + jk][l] = mean_mass + unit * from[l];
        }
    }

    _Alignas(64) float offset[3][LANES];
    _Alignas(64) int32_t moved[3][LANES], counts[27][LANES];
    for (int a = 0; a < 3; a++) {
        const float *first = particles->first_order[a] + cell, *second = particles->second_order[a] + cell;
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            const float shift = deposit->of_first_order * first[l] + deposit->of_second_order * second[l];
            moved[a][l] = (int32_t)rintf(shift), offset[a][l] = shift - rintf(shift);
        }
    }
    spread(mass, offset[0], shared), spread(shared, offset[1], mass), spread(mass, offset[2], shared);
    for (int i = 0; i < 27; i++)
        for (int l = 0; l < LANES; l++) counts[i][l] = (int32_t)(shared[i][l] + 0.5f);

    for (int l = 0; l < count; l++) {
        const int *xs = deposit->wrapped + deposit->tally.slab.first + x + moved[0][l] - 1;
        const int *ys = deposit->wrapped + y + moved[1][l] - 1,
                  *zs = deposit->wrapped + z + l + moved[2][l] - 1;
        const size_t rows[] = {ys[0] * n, ys[1] * n, ys[2] * n}, z0 = zs[0], z1 = zs[1], z2 = zs[2];
#pragma GCC unroll 9
        for (int ij = 0; ij < 9; ij++) {
            int32_t *line = deposit->tally.plane[xs[ij / 3]] + rows[ij % 3];
            line[z0] += counts[3 * ij][l], line[z1] += counts[3 * ij + 1][l],
                line[z2] += counts[3 * ij + 2][l];
        }
    }
}

void deposit_particles(const Grid *grid, const Particles *particles, const Cosmology *cosmo, double z,
                       float *density) {
    const Slab *slab = &grid->slab;
    const int n = grid->cells;
    const double growth = growth_factor(cosmo, z), initial = growth_factor(cosmo, Z_INITIAL);
    Deposit deposit = {.particles = particles,
                       .cells = n,
                       .of_density = initial,
                       .of_first_order = growth - initial,
                       .of_second_order = 3.0 / 7 * (growth * growth - initial * initial)};
    const int margin = 2 + (int)(deposit.of_first_order * particles->largest_first_order +
                                 deposit.of_second_order * particles->largest_second_order);
    int wrapped[n + 2 * margin];
    for (int i = 0; i < n + 2 * margin; i++) wrapped[i] = ((i - margin) % n + n) % n;
    deposit.wrapped = wrapped + margin;
    deposit.tally = tally_create(slab, margin);

    for (int x = 0; x < slab->count; x++)
        for (int y = 0; y < n; y++)
            for (int first = 0; first < n; first += LANES)
                deposit_run(&deposit, x, y, first, n - first < LANES ? n - first : LANES);
    tally_complete(&deposit.tally);
    for (int x = 0; x < slab->count; x++) {
        const int32_t *counts = deposit.tally.plane[slab->first + x];
        for (size_t i = 0; i < slab->area; i++) density[x * slab->area + i] = counts[i] / COUNTS_PER_CELL - 1;
    }
    tally_destroy(&deposit.tally);
}
