/* The smoothed fields are never stored whole. Each radius keeps only the middle of its transform, which is as
 * small as its modes are few, and a plane is tested on all radii while it is in cache. */
#include "dawn21/signal/ionisation.h"

#include "dawn21/base/memory.h"
#include "dawn21/signal/radii.h"
#include "dawn21/signal/shot_noise.h"

static const double FIRST_PHOTONS = 1e-5,
                    Z_FLOOR = 35;       /* zeta F at which tests begin; f is never below F there */
static const double RANGE_MARGIN = 1.1; /* on the density's extremes, which are interpolated */
static const float UNLIT = -100;        /* ln Gamma outside ionised regions */
static const float MOST_ELECTRONS = 0.999f;

typedef struct {
    Radius radius;
    Sphere sphere;
    Transform *density, *electrons, *recombinations; /* the last two on anchors; all NULL if unfiltered */
    struct {                                         /* rings of keys */
        double ln_mean[BLEND_KEYS];                  /* of <C> / F */
        double low[BLEND_KEYS], high[BLEND_KEYS];    /* of d_R / D */
    } key;
    Collapse ln_photons; /* zeta F C / <C>, at this snapshot */
} Level;

struct Ionisation {
    Grid *grid;
    const Sources *sources;
    const uint8_t *haloes;
    int count;
    Level *levels;
    Spectrum electrons, recombinations;
    float *between, *at_anchor, *smoothed[2], *ln_barrier[2]; /* a plane each */
    /* Of this snapshot: */
    int first, first_anchor; /* larger radii cannot ionise anything; the anchor at or above it */
    bool begun;
    float ln_least_photons;
    double ln_gamma_factor; /* ln Gamma_12 - ln(R zeta f) */
};

static Transform *level_transform(Grid *grid, Radius radius) {
    return radius.filtered ? transform_create(grid, grid->cells, grid->cells, (int)sqrt(radius.cut)) : NULL;
}

Ionisation *ionisation_create(const SignalConfig *config, Grid *grid, const Sources *sources,
                              const uint8_t *haloes) {
    Ionisation *ionisation = NEW(Ionisation, 1);
    *ionisation = (Ionisation){.grid = grid, .sources = sources, .haloes = haloes};
    Radius *radii = radii_create(config, sources->astro.r_bubble_max, &ionisation->count);
    ionisation->levels = NEW(Level, ionisation->count);
    int highest = 0;
    for (int i = 0; i < ionisation->count; i++) {
        Level *level = &ionisation->levels[i];
        level->radius = radii[i];
        level->sphere = sphere_create(sources, WEIGHT_IONISING, radii[i].radius);
        level->density = level_transform(grid, radii[i]);
        if (!radii[i].anchor || !radii[i].filtered) continue;
        level->electrons = level_transform(grid, radii[i]);
        level->recombinations = level_transform(grid, radii[i]);
        highest = fmin(sqrt(radii[i].cut), grid->cells / 2);
    }
    free(radii);
    ionisation->electrons = spectrum_create(grid, highest);
    ionisation->recombinations = spectrum_create(grid, highest);
    ionisation->between = NEW(float, grid->slab.area);
    ionisation->at_anchor = NEW(float, grid->slab.area);
    for (int i = 0; i < 2; i++) {
        ionisation->smoothed[i] = NEW(float, grid->slab.area);
        ionisation->ln_barrier[i] = NEW(float, grid->slab.area);
    }
    return ionisation;
}

void ionisation_destroy(Ionisation *ionisation) {
    for (Level *level = ionisation->levels; level < ionisation->levels + ionisation->count; level++) {
        transform_destroy(level->density);
        transform_destroy(level->electrons);
        transform_destroy(level->recombinations);
    }
    for (int i = 0; i < 2; i++) free(ionisation->smoothed[i]), free(ionisation->ln_barrier[i]);
    free(ionisation->between);
    free(ionisation->at_anchor);
    spectrum_destroy(&ionisation->electrons);
    spectrum_destroy(&ionisation->recombinations);
    free(ionisation->levels);
    free(ionisation);
}

bool ionisation_has_begun(const Sources *sources, double z) {
    return sources->zeta * collapsed_fraction(sources, WEIGHT_IONISING, z) >= FIRST_PHOTONS;
}

void ionisation_add_key(Ionisation *ionisation, int key, const DensityModes *density) {
    Grid *grid = ionisation->grid;
    const Cosmology *cosmo = ionisation->sources->cosmo;
    const double growth = growth_factor(cosmo, density->z);
    const double ln_global = log(collapsed_fraction(ionisation->sources, WEIGHT_IONISING, density->z));
    for (Level *level = ionisation->levels; level < ionisation->levels + ionisation->count; level++) {
        const Filter filter = level->density ? (Filter){.cut = level->radius.cut} : filter_none(grid->cells);
        const int highest = (int)sqrt(filter.cut);
        const int side = grid_coarsest_side(grid, 3 * sqrt(filter.cut)); /* six points to the shortest wave */
        Transform *coarse = side < grid->cells ? transform_create(grid, side, side, highest) : NULL;
        Transform *transform = coarse ? coarse : level->density ? level->density : density->transform;
        const Emission found = emission_find(cosmo, density, filter, transform, &level->sphere, density->z);
        transform_destroy(coarse);
        level->key.ln_mean[key % BLEND_KEYS] = found.ln_collapsed - ln_global;
        level->key.low[key % BLEND_KEYS] = found.density.low / growth;
        level->key.high[key % BLEND_KEYS] = found.density.high / growth;
    }
}

/* Fits each radius's photons per baryon, and returns the first radius that can pass this barrier. */
static int fit_photons(Ionisation *ionisation, Blend blend, double z, double ln_lowest_barrier) {
    const Sources *sources = ionisation->sources;
    const double growth = growth_factor(sources->cosmo, z), ln_zeta = log(sources->zeta);
    const double ln_global = log(collapsed_fraction(sources, WEIGHT_IONISING, z));
    const double ln_floor = log(collapsed_fraction(sources, WEIGHT_IONISING, Z_FLOOR));
    ionisation->ln_least_photons = ln_zeta + ln_floor;
    int first = ionisation->count - 1;
    for (int i = first; i >= 0; i--) {
        Level *level = &ionisation->levels[i];
        const Range density = {RANGE_MARGIN * growth * blend_ring(&blend, level->key.low),
                               RANGE_MARGIN * growth * blend_ring(&blend, level->key.high)};
        level->ln_photons = collapse_fit(&level->sphere, growth, density);
        collapse_add(&level->ln_photons,
                     ln_zeta + ln_global -
                         fmax(ln_global + blend_ring(&blend, level->key.ln_mean), ln_floor));
        /* C rises with the density, at least up to 1. */
        const double most = fmax(collapse_at(&level->ln_photons, density.high), ionisation->ln_least_photons);
        if (density.high > 1 || most > ln_lowest_barrier) first = i;
    }
    return first;
}

void ionisation_prepare(Ionisation *ionisation, Blend blend, const DensityModes *density,
                        const float *electrons, const float *recombinations) {
    const Sources *sources = ionisation->sources;
    const double z = density->z;
    ionisation->begun = ionisation_has_begun(sources, z);
    if (!ionisation->begun) return;
    /* For a background of spectral index 5, and a cross-section that falls with index 2.75. */
    ionisation->ln_gamma_factor =
        log(1e12 * (1 + z) * (1 + z) * CM_PER_MPC * 6.3e-18 * 5 / (5 + 2.75) *
            baryon_density(sources->cosmo) * hubble_rate(sources->cosmo, z) / sources->astro.t_star);
    const double most_electrons =
        fmin(RANGE_MARGIN * slab_range(&ionisation->grid->slab, electrons).high, MOST_ELECTRONS);
    ionisation->first = ionisation->first_anchor = fit_photons(ionisation, blend, z, log(1 - most_electrons));
    while (!ionisation->levels[ionisation->first_anchor].radius.anchor) ionisation->first_anchor--;

    bool analysed = false;
    for (int i = ionisation->count - 1; i >= ionisation->first_anchor; i--) {
        const Level *level = &ionisation->levels[i];
        const Filter filter = {.cut = level->radius.cut};
        if (level->density && (level->radius.anchor || i >= ionisation->first))
            spectrum_to_planes(&density->spectrum, filter, level->density);
        if (!level->electrons) continue;
        if (!analysed) { /* the smallest anchor has all the modes that any needs */
            spectrum_from_field(&ionisation->electrons, level->electrons, electrons);
            spectrum_from_field(&ionisation->recombinations, level->recombinations, recombinations);
            analysed = true;
        }
        spectrum_to_planes(&ionisation->electrons, filter, level->electrons);
        spectrum_to_planes(&ionisation->recombinations, filter, level->recombinations);
    }
}

/* The plane of a field on a radius: taken from its transform, or the field's own if there is none. */
static const float *smoothed_plane(Transform *transform, int x, const float *own, float *buffer) {
    if (!transform) return own;
    transform_take_plane(transform, x, buffer);
    return buffer;
}

/* Returns the smoothed fields, and fills ln of their barrier. */
static IonisationPlane find_barrier(Ionisation *ionisation, const Level *anchor, int x, IonisationPlane own,
                                    float *restrict ln_barrier) {
    const IonisationPlane plane = {
        smoothed_plane(anchor->density, x, own.density, ionisation->at_anchor),
        smoothed_plane(anchor->electrons, x, own.electrons, ionisation->smoothed[0]),
        smoothed_plane(anchor->recombinations, x, own.recombinations, ionisation->smoothed[1])};
    const size_t area = ionisation->grid->slab.area;
#pragma omp simd
    for (size_t i = 0; i < area; i++)
        ln_barrier[i] = (1 - clamp(plane.electrons[i], 0, MOST_ELECTRONS)) *
                        (1 + at_least(plane.recombinations[i], 0) / at_least(1 + plane.density[i], 1e-3f));
    log_each(ln_barrier, area);
    return plane;
}

/* Gives the cells that first pass on this radius their ln Gamma, and says whether any cell is still unlit.
 * The barrier is a share t of the way from one anchor's to the next's. */
static bool test_radius(const Ionisation *ionisation, const Level *level, const float *density,
                        const float *from, const float *to, float t, float *restrict ln_gamma) {
    const Collapse ln_photons = level->ln_photons;
    const float least = ionisation->ln_least_photons,
                ln_factor = ionisation->ln_gamma_factor + log(level->radius.radius);
    const size_t area = ionisation->grid->slab.area;
    float dimmest = 0;
#pragma omp simd reduction(min : dimmest)
    for (size_t i = 0; i < area; i++) {
        const float photons = at_least(collapse_at(&ln_photons, density[i]), least), before = ln_gamma[i];
        const bool passes = (photons > from[i] + t * (to[i] - from[i])) & (before == UNLIT);
        ln_gamma[i] = passes ? photons + ln_factor : before;
        dimmest = at_most(dimmest, ln_gamma[i]);
    }
    return dimmest == UNLIT;
}

/* Tests every radius, and returns the fields on the last. Stops early, with a NULL density, if all is lit. */
static IonisationPlane test_radii(Ionisation *ionisation, int x, IonisationPlane own, float *ln_gamma) {
    const Level *levels = ionisation->levels, *above = &levels[ionisation->first_anchor];
    float *from = ionisation->ln_barrier[0], *to = ionisation->ln_barrier[1];
    IonisationPlane plane = find_barrier(ionisation, above, x, own, from);
    bool unlit = test_radius(ionisation, above, plane.density, from, from, 0, ln_gamma);
    for (const Level *below = above + 1; unlit && below < levels + ionisation->count; below++) {
        if (!below->radius.anchor) continue;
        plane = find_barrier(ionisation, below, x, own, to);
        for (const Level *level = above + 1; unlit && level <= below; level++) {
            if (level < levels + ionisation->first) continue;
            const float *density =
                level == below ? plane.density : smoothed_plane(level->density, x, NULL, ionisation->between);
            const float t = log(above->radius.radius / level->radius.radius) /
                            log(above->radius.radius / below->radius.radius);
            unlit = test_radius(ionisation, level, density, from, to, t, ln_gamma);
        }
        float *spare = from;
        above = below, from = to, to = spare;
    }
    return unlit ? plane : (IonisationPlane){0};
}

void ionisation_plane(Ionisation *ionisation, int x, IonisationPlane fields, float *neutral,
                      float *ln_gamma) {
    const Grid *grid = ionisation->grid;
    const size_t area = grid->slab.area;
    for (size_t i = 0; i < area; i++) ln_gamma[i] = UNLIT;
    if (!ionisation->begun) {
        for (size_t i = 0; i < area; i++) neutral[i] = 1 - fields.electrons[i];
        return;
    }
    const IonisationPlane last = test_radii(ionisation, x, fields, ln_gamma);
    for (size_t i = 0; i < area; i++) neutral[i] = 0;
    if (!last.density) return;

    /* What is left is partly ionised by the cell's own sources. */
    const Collapse ln_photons = ionisation->levels[ionisation->count - 1].ln_photons;
    const Sources *sources = ionisation->sources;
    const float least = expf(ionisation->ln_least_photons), zeta = sources->zeta;
    const float haloes_per_photon =
        matter_density(sources->cosmo) * pow(grid->length / grid->cells, 3) / (sources->least_mass * zeta);
    const uint8_t *haloes = ionisation->haloes + x * area;
#pragma omp simd
    for (size_t i = 0; i < area; i++) neutral[i] = at_least(collapse_at(&ln_photons, last.density[i]), -60);
    exp_each(neutral, area);
#pragma omp simd
    for (size_t i = 0; i < area; i++) {
        const float photons = with_shot_noise(
            neutral[i], least, haloes_per_photon * neutral[i] * (1 + last.density[i]), haloes[i]);
        const float left =
            clamp(1 - at_most(photons, zeta) - clamp(last.electrons[i], 0, MOST_ELECTRONS), 0, 1);
        neutral[i] = ln_gamma[i] == UNLIT ? left : 0;
    }
}
