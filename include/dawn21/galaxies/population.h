/* population.h: the galaxy model. The lightcone, the luminosity functions and the prior all take it from
 * here.
 *
 * A share exp(-M_turn / M) of the haloes of mass M hold a galaxy. It has a fraction f_star(M) of the halo's
 * baryons in stars, and a fraction f_esc(M) of its ionising photons escape (Park et al. 2019).
 *
 * Minihaloes are a second population, of the same form (Qin et al. 2020; Munoz et al. 2022). With them, the
 * turnovers follow feedback.h. */
#pragma once

#include "dawn21/base/options.h"
#include "dawn21/base/vector_math.h"

/* Every field is a real, so that any of them can be a parameter. */
#define ASTRO_OPTIONS(X)                                                                                     \
    X(real, f_star10, "-1.3", -4, 0, "log10", "fraction of a 1e10 Msun halo's baryons that are in stars")    \
    X(real, f_esc10, "-1.0", -4, 0, "log10", "escape fraction of ionising photons from a 1e10 Msun halo")    \
    X(real, m_turn, "8.7", 7, 11, "log10 Msun", "halo mass below which star formation is suppressed")        \
    X(real, e0, "0.5", 0.1, 1.9, "keV", "lowest X-ray energy that leaves a galaxy")                          \
    X(real, l_x, "40", 30, 44, "log10 erg/s per Msun/yr",                                                    \
      "X-ray luminosity below 2 keV per unit star formation rate")                                           \
    X(real, alpha_x, "1", -1, 3, "",                                                                         \
      "X-ray spectral index: the luminosity per unit energy goes as E^-alpha_x")                             \
    X(real, alpha_star, "0.5", -0.5, 1, "", "slope of the stellar fraction with halo mass")                  \
    X(real, alpha_esc, "-0.5", -1, 0.5, "", "slope of the escape fraction with halo mass")                   \
    X(real, t_star, "0.5", 0.01, 1, "1/H", "time scale of star formation")                                   \
    X(real, r_bubble_max, "50", 1, 200, "Mpc", "radius of the largest ionised region")                       \
    X(real, f_star7, "-2.5", -30, 0, "log10", "fraction of a 1e7 Msun minihalo's baryons that are in stars") \
    X(real, f_esc7, "-1.35", -6, 0, "log10", "escape fraction of ionising photons from a 1e7 Msun minihalo") \
    X(real, l_x_mini, "40.5", 30, 44, "log10 erg/s per Msun/yr", "l_x of minihaloes")                        \
    X(real, alpha_star_mini, "0", -0.5, 1, "", "alpha_star of minihaloes")                                   \
    X(real, a_lw, "2", 0, 10, "",                                                                            \
      "Lyman-Werner light raises the minihaloes' turnover mass by the factor 1 + a_lw J^beta_lw")            \
    X(real, beta_lw, "0.6", 0.1, 1, "", "see a_lw; J is in 1e-21 erg/s/cm^2/Hz/sr")                          \
    X(real, a_vcb, "1", 0, 3, "",                                                                            \
      "streaming at speed v raises that mass by the factor (1 + a_vcb v / 29 km/s)^beta_vcb")                \
    X(real, beta_vcb, "1.8", 0, 3, "", "see a_vcb")
typedef struct {
    ASTRO_OPTIONS(OPTION_FIELD)
} Astro;
OPTION_TABLE(astro_options, Astro, ASTRO_OPTIONS)

#define MINIHALO_KEYS                                                                                        \
    "astro.f_star7 astro.f_esc7 astro.l_x_mini astro.alpha_star_mini astro.a_lw astro.beta_lw"
#define STREAMING_KEYS "astro.a_vcb astro.beta_vcb"

/* In the order of their list. Their stars are of Population II and Population III. */
typedef enum { ATOMIC_COOLING, MINIHALOES, MOST_POPULATIONS } PopulationKind;

typedef struct { /* f(M) = min[f(pivot) (M / pivot)^slope, 1] */
    double ln_at_pivot, slope;
} Fraction;

typedef struct { /* one kind of galaxy; masses are in Msun */
    PopulationKind kind;
    double ln_pivot, ln_turnover; /* the turnover before any feedback */
    Fraction stellar, escape;
    double ionising_photons; /* per baryon in stars */
    double t_star;           /* the time scale of star formation [1/H] */
    double l_x;              /* as astro.l_x */
} Population;

/* The galaxies whose gas cools by atomic lines. */
static inline Population atomic_cooling_galaxies(const Astro *astro) {
    return (Population){.kind = ATOMIC_COOLING,
                        .ln_pivot = 10 * M_LN10,
                        .ln_turnover = M_LN10 * astro->m_turn,
                        .stellar = {M_LN10 * astro->f_star10, astro->alpha_star},
                        .escape = {M_LN10 * astro->f_esc10, astro->alpha_esc},
                        .ionising_photons = 5000,
                        .t_star = astro->t_star,
                        .l_x = astro->l_x};
}

/* Those whose gas cools by molecular hydrogen. */
static inline Population minihalo_galaxies(const Astro *astro) {
    return (Population){.kind = MINIHALOES,
                        .ln_pivot = 7 * M_LN10,
                        .ln_turnover = -INFINITY,
                        .stellar = {M_LN10 * astro->f_star7, astro->alpha_star_mini},
                        .escape = {M_LN10 * astro->f_esc7, astro->alpha_esc},
                        .ionising_photons = 44021,
                        .t_star = astro->t_star,
                        .l_x = astro->l_x_mini};
}

static inline double ln_fraction(const Population *population, Fraction fraction, double ln_mass) {
    const double uncapped = fraction.ln_at_pivot + fraction.slope * (ln_mass - population->ln_pivot);
    return uncapped < 0 ? uncapped : 0;
}

static inline double ln_duty_cycle(const Population *population, double ln_mass) {
    return -exp(population->ln_turnover - ln_mass);
}

/* Per baryon in haloes of this mass, on average: the baryons in stars, or the ionising photons that escape.
 */
typedef enum { WEIGHT_STARS, WEIGHT_IONISING, WEIGHTS } Weight;

/* If every such halo held a galaxy. */
static inline double ln_galaxy_yield(const Population *population, Weight weight, double ln_mass) {
    const double stars = ln_fraction(population, population->stellar, ln_mass);
    if (weight == WEIGHT_STARS) return stars;
    return stars + ln_fraction(population, population->escape, ln_mass) + log(population->ionising_photons);
}

static inline double ln_yield(const Population *population, Weight weight, double ln_mass) {
    return ln_duty_cycle(population, ln_mass) + ln_galaxy_yield(population, weight, ln_mass);
}

/* The halo whose galaxy has the stars of this much matter, f_star(M) M, and d ln(f_star M) / d ln M there. */
typedef struct {
    double ln_mass, slope;
} HostHalo;

static inline HostHalo host_halo(const Population *population, double ln_stellar_matter) {
    const Fraction stellar = population->stellar;
    const double ln_mass =
        population->ln_pivot +
        (ln_stellar_matter - population->ln_pivot - stellar.ln_at_pivot) / (1 + stellar.slope);
    return ln_stellar_matter > ln_mass ? (HostHalo){ln_stellar_matter, 1}
                                       : (HostHalo){ln_mass, 1 + stellar.slope};
}
