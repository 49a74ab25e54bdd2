/* The smoothed fields are never stored whole. Each radius keeps only the middle of its transform, which is as
 * small as its modes are few, and a plane is tested on all radii while it is in cache. */
#include "dawn21/signal/ionisation.h"

#include "dawn21/base/memory.h"
#include "dawn21/signal/radii.h"
#include "dawn21/signal/shot_noise.h"

#include <string.h>

static const double FIRST_PHOTONS = 1e-5,
                    Z_FLOOR = 35;       /* zeta F at which tests begin; f is never below F there */
static const double RANGE_MARGIN = 1.1; /* on the density's extremes, which are interpolated */
static const float UNLIT = -100;        /* ln Gamma outside ionised regions */
enum { WIDEST_STRIDE = 8 };
static const float MOST_ELECTRONS = 0.999f;

typedef struct {
    Radius radius;
    float ln_radius;
    Sphere sphere;
    Transform *density, *recombinations;          /* NULL if the radius is not filtered */
    Transform *electrons;                         /* likewise, and on anchors only */
    struct {                                      /* rings of keys */
        double ln_mean[BLEND_KEYS];               /* of <C> / F */
        double low[BLEND_KEYS], high[BLEND_KEYS]; /* of d_R / D */
    } key;
    Collapse ln_photons; /* zeta F C / <C>, at this snapshot */
} Level;

struct Ionisation {
    const PhysicsConfig *physics;
    Grid *grid;
    const Sources *sources;
    const uint8_t *haloes;
    int count;
    Level *levels;
    Spectrum electrons, recombinations;
    float *half[2];      /* opened planes */
    float *strip[2];     /* [y][LANES] */
    float *strips_of[2]; /* the electrons and ln Gamma of a plane, as [z / LANES][y][LANES] */
    float *smoothed[3];  /* a plane each */
    /* Of this snapshot: */
    int first, last,
        stride; /* the radii to test: larger ones cannot ionise a cell, and smaller ones find none left */
    float ln_lowest_barrier;
    bool begun;
    float ln_least_photons;
    double ln_gamma_factor; /* ln Gamma_12 - ln(R zeta f) */
};

static Transform *level_transform(Grid *grid, Radius radius) {
    return radius.filtered ? transform_create(grid, grid->cells, (int)sqrt(radius.cut)) : NULL;
}

Ionisation *ionisation_create(const SignalConfig *config, Grid *grid, const Sources *sources,
                              const uint8_t *haloes) {
    Ionisation *ionisation = NEW(Ionisation, 1);
    *ionisation =
        (Ionisation){.physics = &config->physics, .grid = grid, .sources = sources, .haloes = haloes};
    Radius *radii = radii_create(config, sources->astro.r_bubble_max, &ionisation->count);
    ionisation->levels = NEW(Level, ionisation->count);
    int highest = 0, highest_anchor = 0;
    for (int i = 0; i < ionisation->count; i++) {
        Level *level = &ionisation->levels[i];
        level->radius = radii[i], level->ln_radius = log(radii[i].radius);
        level->sphere = sphere_create(sources, WEIGHT_IONISING, radii[i].radius);
        level->density = level_transform(grid, radii[i]);
        level->recombinations = level_transform(grid, radii[i]);
        if (radii[i].anchor == i) level->electrons = level_transform(grid, radii[i]);
        if (radii[i].filtered) highest = (int)fmin(sqrt(radii[i].cut), 0.5 * grid->cells);
        if (level->electrons) highest_anchor = highest;
    }
    free(radii);
    ionisation->electrons = spectrum_create(grid, highest_anchor);
    ionisation->recombinations = spectrum_create(grid, highest);
    const size_t side = padded(rows_up_to(grid->cells / 2));
    for (int i = 0; i < 3; i++) ionisation->smoothed[i] = NEW(float, grid->slab.area);
    for (int i = 0; i < 2; i++) {
        ionisation->half[i] = NEW(float, side *side), ionisation->strips_of[i] = NEW(float, side *side);
        ionisation->strip[i] = NEW(float, side *LANES);
    }
    return ionisation;
}

void ionisation_destroy(Ionisation *ionisation) {
    for (Level *level = ionisation->levels; level < ionisation->levels + ionisation->count; level++) {
        transform_destroy(level->density);
        transform_destroy(level->electrons);
        transform_destroy(level->recombinations);
    }
    for (int i = 0; i < 3; i++) free(ionisation->smoothed[i]);
    for (int i = 0; i < 2; i++)
        free(ionisation->half[i]), free(ionisation->strip[i]), free(ionisation->strips_of[i]);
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
        Transform *coarse = side < grid->cells ? transform_create(grid, side, highest) : NULL;
        Transform *transform = coarse ? coarse : level->density ? level->density : density->transform;
        const Emission found = emission_find(cosmo, density, filter, transform, &level->sphere, density->z);
        transform_destroy(coarse);
        level->key.ln_mean[key % BLEND_KEYS] = found.ln_collapsed - ln_global;
        level->key.low[key % BLEND_KEYS] = found.density.low / growth;
        level->key.high[key % BLEND_KEYS] = found.density.high / growth;
    }
}

/* Whether a cell of this density, or a lower one, might pass. C rises with the density, at least up to 1. */
static bool might_pass(const Ionisation *ionisation, const Level *level, float density) {
    return density > 1 || fmaxf(collapse_at(&level->ln_photons, density), ionisation->ln_least_photons) >
                              ionisation->ln_lowest_barrier;
}

static bool is_tested(const Ionisation *ionisation, int i) {
    return i == ionisation->count - 1 || (ionisation->count - i) % ionisation->stride == 0;
}

/* Fits each radius's photons per baryon, and finds the first that can ionise a cell. */
static void fit_photons(Ionisation *ionisation, Blend blend, double z) {
    const Sources *sources = ionisation->sources;
    const double growth = growth_factor(sources->cosmo, z), ln_zeta = log(sources->zeta);
    const double ln_global = log(collapsed_fraction(sources, WEIGHT_IONISING, z));
    const double ln_floor = log(collapsed_fraction(sources, WEIGHT_IONISING, Z_FLOOR));
    ionisation->ln_least_photons = ln_zeta + ln_floor;
    ionisation->stride = fmin(1 + ionisation->physics->few_photons / exp(ln_zeta + ln_global), WIDEST_STRIDE);
    ionisation->first = ionisation->count - 1;
    for (int i = ionisation->count - 1; i >= 0; i--) {
        if (!is_tested(ionisation, i)) continue;
        Level *level = &ionisation->levels[i];
        const Range density = {RANGE_MARGIN * growth * blend_ring(&blend, level->key.low),
                               RANGE_MARGIN * growth * blend_ring(&blend, level->key.high)};
        level->ln_photons = collapse_fit(&level->sphere, growth, density);
        collapse_add(&level->ln_photons,
                     ln_zeta + ln_global -
                         fmax(ln_global + blend_ring(&blend, level->key.ln_mean), ln_floor));
        if (might_pass(ionisation, level, density.high)) ionisation->first = i;
    }
}

/* From the smallest radius up, since the first transform met has all the modes that later ones need. */
static void smooth_fields(Ionisation *ionisation, const Spectrum *density, const float *electrons,
                          const float *recombinations) {
    bool have_recombinations = false;
    for (int i = ionisation->last, anchor = -1; i >= ionisation->first; i--) {
        const Level *level = &ionisation->levels[i], *nearest = &ionisation->levels[level->radius.anchor];
        if (!level->density || !is_tested(ionisation, i)) continue;
        spectrum_to_planes(density, (Filter){.cut = level->radius.cut}, level->density);
        if (!have_recombinations)
            spectrum_from_field(&ionisation->recombinations, level->recombinations, recombinations);
        spectrum_to_planes(&ionisation->recombinations, (Filter){.cut = level->radius.cut},
                           level->recombinations);
        have_recombinations = true;
        if (level->radius.anchor == anchor || !nearest->electrons) continue;
        if (anchor < 0) spectrum_from_field(&ionisation->electrons, nearest->electrons, electrons);
        spectrum_to_planes(&ionisation->electrons, (Filter){.cut = nearest->radius.cut}, nearest->electrons);
        anchor = level->radius.anchor;
    }
}

/* e^x to 2e-5 between -2 and 2, where the test is decided, and rising everywhere above -16. */
static inline float nearly_exp(float x) {
    const float t = x * (1.0f / 32);
    float power = 1 + t * (1 + t * (0.5f + t * (1.0f / 6)));
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) power *= power;
    return power;
}

/* Gives the cells that first pass on this radius their ln Gamma, and says whether any is still unlit. */
static bool test_cells(const Ionisation *ionisation, const Level *level, size_t n, IonisationPlane smoothed,
                       float *restrict ln_gamma) {
    const Collapse ln_photons = level->ln_photons;
    const float least = fmaxf(ionisation->ln_least_photons, -16),
                ln_factor = ionisation->ln_gamma_factor + level->ln_radius;
    float dimmest = 0;
#pragma omp simd reduction(min : dimmest)
    for (size_t i = 0; i < n; i++) {
        const float mass = 1 + smoothed.density[i], before = ln_gamma[i];
        const float photons = at_least(collapse_at(&ln_photons, smoothed.density[i]), least);
        const float barrier = (1 - clamp(smoothed.electrons[i], 0, MOST_ELECTRONS)) *
                              (mass + at_least(smoothed.recombinations[i], 0));
        ln_gamma[i] = (nearly_exp(photons) * mass > barrier) & (mass > 0) & (before == UNLIT)
                          ? photons + ln_factor
                          : before;
        dimmest = at_most(dimmest, ln_gamma[i]);
    }
    return dimmest == UNLIT;
}

static float densest_unlit(size_t n, const float *density, const float *ln_gamma) {
    float densest = -1;
#pragma omp simd reduction(max : densest)
    for (size_t i = 0; i < n; i++) {
        const float here = density[i];
        densest = at_least(densest, ln_gamma[i] == UNLIT ? here : -1);
    }
    return densest;
}

/* Tests one radius on the strips that have unlit cells, and only fetches the recombinations where they can
 * matter. */
static void test_strips(Ionisation *ionisation, const Level *level, int x, bool *unlit) {
    const int cells = ionisation->grid->cells;
    const size_t size = (size_t)cells * LANES;
    float *density = ionisation->strip[0], *recombinations = ionisation->strip[1];
    bool opened = false;
    transform_open_plane(level->density, x, (Orders){0}, ionisation->half[0]);
    for (int s = 0; s * LANES < cells; s++) {
        if (!unlit[s]) continue;
        float *electrons = ionisation->strips_of[0] + s * size,
              *ln_gamma = ionisation->strips_of[1] + s * size;
        transform_take_strip(level->density, ionisation->half[0], s * LANES, LANES,
                             (Columns){density, LANES});
        if (!might_pass(ionisation, level, densest_unlit(size, density, ln_gamma))) continue;
        if (!opened) transform_open_plane(level->recombinations, x, (Orders){0}, ionisation->half[1]);
        opened = true;
        transform_take_strip(level->recombinations, ionisation->half[1], s * LANES, LANES,
                             (Columns){recombinations, LANES});
        unlit[s] = test_cells(ionisation, level, size, (IonisationPlane){density, electrons, recombinations},
                              ln_gamma);
    }
}

/* The plane of a field on a radius: taken from its transform, or the field's own if there is none. */
static const float *smoothed_plane(Transform *transform, int x, const float *own, float *buffer) {
    if (!transform) return own;
    transform_take_plane(transform, x, buffer);
    return buffer;
}

/* Past the plane's edge the strips hold `outside`. */
static void plane_to_strips(int cells, const float *plane, float outside, float *strips) {
    for (int first = 0; first < cells; first += LANES) {
        for (int y = 0; y < cells; y++, strips += LANES) {
            const float *row = plane + y * cells + first;
#pragma omp simd
            for (int i = 0; i < LANES; i++) strips[i] = first + i < cells ? row[i] : outside;
        }
    }
}

static void strips_to_plane(int cells, const float *strips, float *plane) {
    for (int first = 0; first < cells; first += LANES) {
        for (int y = 0; y < cells; y++, strips += LANES) {
            float *row = plane + y * cells + first;
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                if (first + i < cells) row[i] = strips[i];
        }
    }
}

/* Tests all but the smallest radius, and says whether any cell is still unlit. */
static bool test_large_radii(Ionisation *ionisation, int x, const float *electrons, float *ln_gamma) {
    const int cells = ionisation->grid->cells, strips = padded(cells) / LANES;
    bool unlit[strips];
    memset(unlit, true, sizeof unlit);
    for (size_t i = 0; i < ionisation->grid->slab.area; i++) ln_gamma[i] = UNLIT;
    if (ionisation->first == ionisation->count - 1) return true;
    plane_to_strips(cells, ln_gamma, 0, ionisation->strips_of[1]);
    for (int i = ionisation->first, anchor = -1;
         i <= ionisation->last && i < ionisation->count - 1 && memchr(unlit, true, strips); i++) {
        const Level *level = &ionisation->levels[i];
        if (!is_tested(ionisation, i)) continue;
        if (anchor != level->radius.anchor) {
            anchor = level->radius.anchor;
            plane_to_strips(
                cells,
                smoothed_plane(ionisation->levels[anchor].electrons, x, electrons, ionisation->smoothed[0]),
                0, ionisation->strips_of[0]);
        }
        test_strips(ionisation, level, x, unlit);
    }
    strips_to_plane(cells, ionisation->strips_of[1], ln_gamma);
    return memchr(unlit, true, strips);
}

/* Collective. Whether the largest radius alone ionises every cell. */
static bool largest_radius_suffices(Ionisation *ionisation, const Spectrum *density, const float *electrons,
                                    const float *recombinations) {
    const Slab *slab = &ionisation->grid->slab;
    ionisation->last = ionisation->first;
    smooth_fields(ionisation, density, electrons, recombinations);
    double unlit = 0;
    for (int x = 0; x < slab->count && !unlit; x++)
        unlit = test_large_radii(ionisation, x, electrons + x * slab->area, ionisation->smoothed[1]);
    ranks_max(slab->ranks, &unlit, 1);
    return !unlit;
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
    ionisation->ln_lowest_barrier =
        log(1 - fmin(RANGE_MARGIN * slab_range(&ionisation->grid->slab, electrons).high, MOST_ELECTRONS));
    fit_photons(ionisation, blend, z);
    const Level *top = ionisation->levels;
    if (ionisation->first == 0 && might_pass(ionisation, top, -1) &&
        largest_radius_suffices(ionisation, &density->spectrum, electrons, recombinations))
        return;
    ionisation->last = ionisation->count - 1;
    smooth_fields(ionisation, &density->spectrum, electrons, recombinations);
}

void ionisation_plane(Ionisation *ionisation, int x, IonisationPlane fields, float *neutral,
                      float *ln_gamma) {
    const Grid *grid = ionisation->grid;
    const size_t area = grid->slab.area;
    if (!ionisation->begun) {
        for (size_t i = 0; i < area; i++) ln_gamma[i] = UNLIT, neutral[i] = 1 - fields.electrons[i];
        return;
    }
    memset(neutral, 0, area * sizeof(float));
    if (!test_large_radii(ionisation, x, fields.electrons, ln_gamma)) return;
    const Level *smallest = &ionisation->levels[ionisation->count - 1];
    const IonisationPlane last = {
        smoothed_plane(smallest->density, x, fields.density, ionisation->smoothed[0]),
        smoothed_plane(smallest->electrons, x, fields.electrons, ionisation->smoothed[1]),
        smoothed_plane(smallest->recombinations, x, fields.recombinations, ionisation->smoothed[2])};
    test_cells(ionisation, smallest, area, last, ln_gamma);

    /* What is left is partly ionised by the cell's own sources. */
    const Collapse ln_photons = smallest->ln_photons;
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
