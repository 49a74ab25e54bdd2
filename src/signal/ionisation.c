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
    Transform *density, *recombinations;          /* NULL if the radius is not filtered */
    Transform *electrons;                         /* likewise, and on anchors only */
    struct {                                      /* rings of keys */
        double ln_mean[BLEND_KEYS];               /* of <C> / F */
        double low[BLEND_KEYS], high[BLEND_KEYS]; /* of d_R / D */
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
    float *smoothed[3]; /* a plane each */
    /* Of this snapshot: */
    int first; /* larger radii cannot ionise anything */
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
    int highest = 0, highest_anchor = 0;
    for (int i = 0; i < ionisation->count; i++) {
        Level *level = &ionisation->levels[i];
        level->radius = radii[i];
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
    for (int i = 0; i < 3; i++) ionisation->smoothed[i] = NEW(float, grid->slab.area);
    return ionisation;
}

void ionisation_destroy(Ionisation *ionisation) {
    for (Level *level = ionisation->levels; level < ionisation->levels + ionisation->count; level++) {
        transform_destroy(level->density);
        transform_destroy(level->electrons);
        transform_destroy(level->recombinations);
    }
    for (int i = 0; i < 3; i++) free(ionisation->smoothed[i]);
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
    ionisation->first = fit_photons(ionisation, blend, z, log(1 - most_electrons));

    /* From the smallest radius up, since the first transform met has all the modes that later ones need. */
    int anchor = -1;
    bool have_recombinations = false, have_electrons = false;
    for (int i = ionisation->count - 1; i >= ionisation->first; i--) {
        const Level *level = &ionisation->levels[i], *nearest = &ionisation->levels[level->radius.anchor];
        if (!level->density) continue;
        spectrum_to_planes(&density->spectrum, (Filter){.cut = level->radius.cut}, level->density);
        if (!have_recombinations)
            spectrum_from_field(&ionisation->recombinations, level->recombinations, recombinations);
        spectrum_to_planes(&ionisation->recombinations, (Filter){.cut = level->radius.cut},
                           level->recombinations);
        have_recombinations = true;
        if (level->radius.anchor == anchor || !nearest->electrons) continue;
        if (!have_electrons) spectrum_from_field(&ionisation->electrons, nearest->electrons, electrons);
        spectrum_to_planes(&ionisation->electrons, (Filter){.cut = nearest->radius.cut}, nearest->electrons);
        have_electrons = true, anchor = level->radius.anchor;
    }
}

/* The plane of a field on a radius: taken from its transform, or the field's own if there is none. */
static const float *smoothed_plane(Transform *transform, int x, const float *own, float *buffer) {
    if (!transform) return own;
    transform_take_plane(transform, x, buffer);
    return buffer;
}

/* Gives the cells that first pass on this radius their ln Gamma, and says whether any cell is still unlit. */
static bool test_radius(const Ionisation *ionisation, const Level *level, IonisationPlane smoothed,
                        float *restrict ln_gamma) {
    const Collapse ln_photons = level->ln_photons;
    const float least = ionisation->ln_least_photons,
                ln_factor = ionisation->ln_gamma_factor + log(level->radius.radius);
    const size_t area = ionisation->grid->slab.area;
    float dimmest = 0;
    for (size_t start = 0; start < area; start += RUN) {
        _Alignas(64) float ln_emitted[RUN], emitted[RUN];
        const int n = run_length(start, area);
        const float *density = smoothed.density + start, *electrons = smoothed.electrons + start,
                    *recombinations = smoothed.recombinations + start;
        float *rate = ln_gamma + start;
#pragma omp simd
        for (int i = 0; i < n; i++)
            emitted[i] = ln_emitted[i] = at_least(collapse_at(&ln_photons, density[i]), least);
        exp_each(emitted, n);
#pragma omp simd reduction(min : dimmest)
        for (int i = 0; i < n; i++) {
            const float mass = 1 + density[i], before = rate[i];
            const float barrier =
                (1 - clamp(electrons[i], 0, MOST_ELECTRONS)) * (mass + at_least(recombinations[i], 0));
            rate[i] = (emitted[i] * mass > barrier) & (mass > 0) & (before == UNLIT)
                          ? ln_emitted[i] + ln_factor
                          : before;
            dimmest = at_most(dimmest, rate[i]);
        }
    }
    return dimmest == UNLIT;
}

/* Tests every radius, and returns the fields on the last. Stops early, with a NULL density, if all is lit. */
static IonisationPlane test_radii(Ionisation *ionisation, int x, IonisationPlane own, float *ln_gamma) {
    IonisationPlane plane = {0};
    for (int i = ionisation->first, anchor = -1; i < ionisation->count; i++) {
        const Level *level = &ionisation->levels[i];
        plane.density = smoothed_plane(level->density, x, own.density, ionisation->smoothed[0]);
        plane.recombinations =
            smoothed_plane(level->recombinations, x, own.recombinations, ionisation->smoothed[1]);
        if (anchor != level->radius.anchor)
            plane.electrons = smoothed_plane(ionisation->levels[level->radius.anchor].electrons, x,
                                             own.electrons, ionisation->smoothed[2]);
        anchor = level->radius.anchor;
        if (!test_radius(ionisation, level, plane, ln_gamma)) return (IonisationPlane){0};
    }
    return plane;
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
