/* The tidal tensor needs the fine grid, 27 times the size of any other field. So it is made one comb at a
 * time (fold.h), and only d0, psi = d0 / k^2 and d psi / dx pass through memory: the derivatives along y and
 * z are taken plane by plane. */
#include "dawn21/signal/particles.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/vector_math.h"
#include "dawn21/cosmo/matter_power.h"

typedef struct {
    Grid *grid;
    const InitialField *field;
    Fold sampled;              /* comb 0 */
    Filter potential;          /* 1 / k^2 [Mpc^2] */
    Filter smoothed_potential; /* W(k R_cell) / k^2, scaled so that the gradient comes out in cells */
    float *buffer[4];          /* a fine sheet or plane each */
} Work;

typedef struct {
    Transform *density, *potential, *potential_dx;
} Comb;

static void filter_fine_sheet(const Work *work, Filter filter, int row_z, float *sheet) {
    const Columns columns = {sheet, work->sampled.stride};
    filter_sheet(filter, row_z, work->sampled.fine_rows, columns, columns);
}

/* Spoils the sheet. */
static void add_displacement(const Work *work, int row_z, float *sheet, Spectrum displacement[3]) {
    filter_fine_sheet(work, work->smoothed_potential, row_z, sheet);
    fold_gradient(&work->sampled, row_z, sheet, work->buffer[1], displacement);
}

static void put_sheets(const Work *work, const Fold *fold, Comb comb) {
    float *fine = work->buffer[0], *sheet = work->buffer[1];
    for (int step = 0; step < comb.density->steps; step++) {
        const int row_z = comb.density->row_of_step[step];
        if (row_z >= 0) {
            initial_field_sheet(work->field, row_z, fine);
            fold_sheet(fold, fine, sheet);
            filter_fine_sheet(work, work->potential, row_z, fine);
        }
        transform_put_sheet(comb.density, step, sheet);
        if (row_z >= 0) fold_sheet(fold, fine, sheet);
        transform_put_sheet(comb.potential, step, sheet);
        if (row_z >= 0) fold_sheet_derivative(fold, fine, sheet);
        transform_put_sheet(comb.potential_dx, step, sheet);
    }
}

static void keep_density(const float *restrict plane, int cells, int fine_x, Particles *particles) {
    const size_t side = FINE * cells;
    const Range range = range_of(plane, side * side);
    const float unit = particles->density_unit[fine_x] = fmax(largest_magnitude(range), 1e-20) / INT8_MAX;
    const float per_unit = 1 / unit;
    int32_t rounded[side];
    for (size_t y = 0; y < side; y++, plane += side) {
        int8_t *to = particles->density + (fine_x * side + y) * side;
        for (size_t z = 0; z < (size_t)cells; z++)
            for (size_t k = 0; k < FINE; k++)
                rounded[k * cells + z] = (int32_t)rintf(plane[FINE * z + k] * per_unit);
        for (size_t i = 0; i < side; i++) to[i] = (int8_t)rounded[i];
    }
}

/* Turns a plane of d0 into one of d2. */
static void second_order_plane(const Work *work, Comb comb, int x, float *restrict plane) {
    const size_t area = comb.density->slab.area;
    float *restrict a = work->buffer[1], *restrict b = work->buffer[2], *coefficients = work->buffer[3];
    transform_load(comb.potential, x, coefficients);
    transform_derivative(comb.potential, coefficients, 2, 0, a);
    transform_derivative(comb.potential, coefficients, 0, 2, b);
    for (size_t i = 0; i < area; i++) /* the trace of the tensor is -d0 */
        plane[i] = a[i] * b[i] - (plane[i] + a[i] + b[i]) * (a[i] + b[i]);
    transform_derivative(comb.potential, coefficients, 1, 1, a);
    for (size_t i = 0; i < area; i++) plane[i] -= a[i] * a[i];

    transform_load(comb.potential_dx, x, coefficients);
    transform_derivative(comb.potential_dx, coefficients, 1, 0, a);
    transform_derivative(comb.potential_dx, coefficients, 0, 1, b);
    const float fundamental2 = work->grid->fundamental * work->grid->fundamental;
    for (size_t i = 0; i < area; i++) plane[i] -= fundamental2 * (a[i] * a[i] + b[i] * b[i]);
}

static void add_second_order(const Work *work, Particles *particles, Spectrum displacement[3]) {
    const int cells = work->grid->cells, side = FINE * cells;
    const Comb comb = {transform_create(work->grid, cells, side, side / 2),
                       transform_create(work->grid, cells, side, side / 2),
                       transform_create(work->grid, cells, side, side / 2)};
    float *fine = work->buffer[0], *sheet = work->buffer[1];
    for (int offset = 0; offset < FINE; offset++) {
        Fold fold = fold_create(cells, offset);
        put_sheets(work, &fold, comb);
        for (int x = 0; x < comb.density->slab.count; x++) {
            transform_take_plane(comb.density, x, fine);
            keep_density(fine, cells, FINE * x + offset, particles);
            second_order_plane(work, comb, x, fine);
            transform_put_plane(comb.density, x, fine);
        }
        for (int step = 0; step < comb.density->steps; step++) {
            const int row_z = comb.density->row_of_step[step];
            transform_take_sheet(comb.density, step, sheet);
            if (row_z < 0) continue;
            unfold_sheet(&fold, sheet, fine);
            add_displacement(work, row_z, fine, displacement);
        }
        fold_destroy(&fold);
    }
    transform_destroy(comb.density);
    transform_destroy(comb.potential);
    transform_destroy(comb.potential_dx);
}

static void add_first_order(const Work *work, Spectrum displacement[3]) {
    for (int row_z = 0; row_z < work->sampled.fine_rows; row_z++) {
        if (grid_row_owner(work->grid, row_z) != work->grid->slab.ranks.rank) continue;
        initial_field_sheet(work->field, row_z, work->buffer[0]);
        add_displacement(work, row_z, work->buffer[0], displacement);
    }
}

/* Destroys the spectra, and returns the largest magnitude. */
static double move_to_cells(Grid *grid, Spectrum spectra[3], float *fields[3]) {
    Transform *transform = transform_create(grid, grid->cells, grid->cells, grid->cells / 2);
    double largest = 0;
    for (int a = 0; a < 3; a++) {
        fields[a] = NEW(float, grid->slab.size + LANES);
        spectrum_to_field(&spectra[a], filter_none(grid->cells), transform, fields[a]);
        spectrum_destroy(&spectra[a]);
        largest = fmax(largest, largest_magnitude(slab_range(&grid->slab, fields[a])));
    }
    transform_destroy(transform);
    return largest;
}

Particles particles_create(Grid *grid, const InitialField *field) {
    const int cut = filter_none(FINE * grid->cells).cut;
    const double cell = grid->length / grid->cells;
    float *potential = NEW(float, cut + 1), *smoothed = NEW(float, cut + 1);
    for (int m2 = 1; m2 <= cut; m2++) {
        const double k = grid->fundamental * sqrt(m2);
        potential[m2] = 1 / (k * k);
        smoothed[m2] = top_hat(k * CELL_RADIUS * cell) / (k * k) * grid->fundamental / cell;
    }
    Work work = {grid, field, fold_create(grid->cells, 0), {cut, potential}, {cut, smoothed}, {0}};
    for (size_t i = 0; i < COUNT_OF(work.buffer); i++)
        work.buffer[i] = NEW(float, (size_t)work.sampled.fine_rows *work.sampled.stride);

    Particles particles = {.density = NEW(int8_t, FINE * FINE * FINE * grid->slab.size + LANES),
                           .density_unit = NEW(float, FINE * grid->slab.count)};
    Spectrum spectra[3];
    for (int a = 0; a < 3; a++) spectra[a] = spectrum_create(grid, grid->cells / 2);
    add_second_order(&work, &particles, spectra);
    particles.largest_second_order = move_to_cells(grid, spectra, particles.second_order);
    for (int a = 0; a < 3; a++) spectra[a] = spectrum_create(grid, grid->cells / 2);
    add_first_order(&work, spectra);
    particles.largest_first_order = move_to_cells(grid, spectra, particles.first_order);

    for (size_t i = 0; i < COUNT_OF(work.buffer); i++) free(work.buffer[i]);
    fold_destroy(&work.sampled);
    free(smoothed);
    free(potential);
    return particles;
}

void particles_destroy(Particles *particles) {
    for (int a = 0; a < 3; a++) free(particles->first_order[a]), free(particles->second_order[a]);
    free(particles->density);
    free(particles->density_unit);
}
