/* config.h: everything that a user can set about a lightcone. */
#pragma once

#include "dawn21/cosmo/matter_power.h"
#include "dawn21/galaxies/starlight.h"

#define BOX_OPTIONS(X)                                                                                       \
    X(integer, cells, "200", 8, 2048, "", "cells along a box edge")                                          \
    X(real, length, "300", 4, 5000, "Mpc", "comoving length of a box edge")                                  \
    X(text, initial_density, "", 0, 0, "",                                                                   \
      "an HDF5 file whose /initial_density, (3 x cells)^3, replaces the random field")                       \
    X(text, initial_streaming, "", 0, 0, "",                                                                 \
      "an HDF5 file whose /initial_streaming, cells^3 in km/s, replaces the field of streaming speeds")
typedef struct {
    BOX_OPTIONS(OPTION_FIELD)
} BoxConfig;
OPTION_TABLE(box_options, BoxConfig, BOX_OPTIONS)

typedef enum { CONVENTIONS_CORRECTED, CONVENTIONS_21CMFAST3 } Conventions;

typedef enum { STREAMING_NONE, STREAMING_AT_MEAN, STREAMING_FIELD } StreamingModel;

/* The defaults are those of the corrected conventions. */
#define UNDER_21CMFAST3(fallback) .when = {"conventions", "21cmfast3", fallback}

#define PHYSICS_OPTIONS(X)                                                                                   \
    X(choice, conventions, "corrected", 0, 0, "corrected|21cmfast3",                                         \
      "corrected is converged and conserves photons; 21cmfast3 repeats 21cmFAST 3.3.1, errors and all")      \
    X(integer, revision, "2", 1, 2, "",                                                                      \
      "the version of the conventions that files record; only the latest can be simulated",                  \
      UNDER_21CMFAST3("1"), .unrecorded = "1")                                                               \
    X(flag, conserve_photons, "yes", 0, 0, "",                                                               \
      "ionise exactly as much gas as the photons can, allowing for recombinations", UNDER_21CMFAST3("no"),   \
      .unrecorded = "no")                                                                                    \
    X(flag, lya_heating, "yes", 0, 0, "", "Lyman-alpha photons heat the gas as they scatter",                \
      UNDER_21CMFAST3("no"), .unrecorded = "no")                                                             \
    X(flag, minihaloes, "no", 0, 0, "", "add the galaxies that cool by molecular hydrogen")                  \
    X(choice, streaming, "none", 0, 0, "none|mean|field",                                                    \
      "the baryons' speed relative to the dark matter, which suppresses minihaloes: zero, its mean "         \
      "everywhere, or a field",                                                                              \
      .when = {"minihaloes", "yes", "field"})                                                                \
    X(real, snapshot_step, "1.05", 1.002, 1.1, "", "ratio of 1 + z from one snapshot to the next",           \
      UNDER_21CMFAST3("1.02"))                                                                               \
    X(integer, shells, "40", 8, 200, "", "shells over which X-rays and Lyman alpha are summed")              \
    X(real, radius_step, "1.2", 1.01, 2, "",                                                                 \
      "ratio from one smoothing radius of the excursion set to the next", UNDER_21CMFAST3("1.1"))            \
    X(integer, key_stride, "5", 1, 15, "",                                                                   \
      "compute the density and radiation every this many snapshots, and interpolate between",                \
      UNDER_21CMFAST3("7"))                                                                                  \
    X(real, few_electrons, "0.005", 0, 1, "",                                                                \
      "without photon conservation, the electron fraction is taken as uniform while its mean is below "      \
      "this")                                                                                                \
    X(real, tidal_refinement, "1", 1, 3, "",                                                                 \
      "points per cell edge for the second-order displacements, where 21cmFAST has 3",                       \
      UNDER_21CMFAST3("1.5"))                                                                                \
    X(integer, shell_stride, "3", 1, 5, "", "compute one shell in this many, and interpolate between",       \
      UNDER_21CMFAST3("2"))                                                                                  \
    X(real, few_photons, "0.08", 0, 1, "",                                                                   \
      "without photon conservation, some radii are skipped while there are fewer photons per baryon than"    \
      " this")                                                                                               \
    X(real, shell_band, "8", 4, 1000, "", "a shell of radius R uses the density modes with k R up to this")
typedef struct {
    PHYSICS_OPTIONS(OPTION_FIELD)
} PhysicsConfig;
OPTION_TABLE(physics_options, PhysicsConfig, PHYSICS_OPTIONS)

/* What stays fixed from one simulation of a campaign to the next. */
typedef struct {
    Cosmology cosmology;
    BoxConfig box;
    PhysicsConfig physics;
} SignalConfig;

static inline bool is_corrected(const SignalConfig *config) {
    return config->physics.conventions == CONVENTIONS_CORRECTED;
}

static inline int population_count(const SignalConfig *config) {
    return config->physics.minihaloes ? MOST_POPULATIONS : 1;
}

static inline DissociatingBand dissociating_band(const SignalConfig *config) {
    return is_corrected(config) ? BAND_LYMAN_WERNER : BAND_21CMFAST3;
}

static inline bool has_streaming_field(const SignalConfig *config) {
    return config->physics.minihaloes && config->physics.streaming == STREAMING_FIELD;
}

/* The spectrum of the density, and of a population's haloes. With the streaming field, 21cmFAST takes a
 * tabulated one for everything. The corrected conventions keep their own, which follows the cosmology. */
static inline PowerKind power_kind(const SignalConfig *config, PopulationKind population) {
    if (!has_streaming_field(config)) return POWER_SMOOTH;
    return !is_corrected(config) ? POWER_TABULATED : population == MINIHALOES ? POWER_STREAMED : POWER_SMOOTH;
}
