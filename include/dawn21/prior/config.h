/* config.h: which parameters vary, how they are drawn, and the real data that constrain them. */
#pragma once

#include "dawn21/base/options.h"

#define PRIOR_OPTIONS(X)                                                                                     \
    X(text, parameters, "f_star10 f_esc10 m_turn e0 l_x", 0, 0, "list",                                      \
      "the astro and cosmology keys that vary")                                                              \
    X(text, source, "galaxies", 0, 0, "",                                                                    \
      "galaxies (what [constraints] allow), flat, or a file with your own chain")                            \
    X(text, weights, "", 0, 0, "",                                                                           \
      "the column of a chain that holds its weights, exp(NAME) if it holds their logarithms, or none; by"    \
      " default the usual names are tried")                                                                  \
    X(text, ranges, "", 0, 0, "list", "bounds that replace the usual ones, as in: l_x 39 41, e0 0.3 1")      \
    X(real, bandwidth, "0", 0, 2, "",                                                                        \
      "width of the smoothing kernel, in standard deviations; 0 means 0.316 for galaxies, and Scott's "      \
      "rule for a chain")
typedef struct {
    PRIOR_OPTIONS(OPTION_FIELD)
} PriorConfig;
OPTION_TABLE(prior_options, PriorConfig, PRIOR_OPTIONS)

typedef enum { SURVEYS_HUBBLE, SURVEYS_JWST, SURVEYS_BOTH, SURVEYS_NONE } GalaxySurveys;
typedef enum { LIMITS_NONE, LIMITS_HERA } PublishedLimits;

#define CONSTRAINTS_OPTIONS(X)                                                                               \
    X(choice, luminosity_functions, "hubble", 0, 0, "hubble|jwst|both|none",                                 \
      "the built-in UV luminosity functions")                                                                \
    X(text, luminosity_table, "", 0, 0, "",                                                                  \
      "further luminosity functions: a table of z, m_uv, phi and error")                                     \
    X(real, brightest, "-20", -30, -10, "AB mag",                                                            \
      "brighter galaxies are left out, since the model has no dust")                                         \
    X(real, tau, "0.058", 0.01, 0.2, "", "the optical depth to the CMB")                                     \
    X(real, tau_error, "0.012", 0, 0.1, "", "the error of tau; 0 leaves the optical depth out")              \
    X(real, tau_upper_error, "0", 0, 0.1, "", "the error of tau towards higher values; 0 means tau_error")   \
    X(flag, dark_pixels, "yes", 0, 0, "", "the limit on x_HI at z = 5.9 of McGreer et al. (2015)")           \
    X(text, neutral_table, "", 0, 0, "", "further limits on x_HI: a table of z, low, high and error")        \
    X(choice, power_limits, "none", 0, 0, "none|hera",                                                       \
      "the built-in upper limits on the 21-cm power: HERA's of 2023")                                        \
    X(text, power_table, "", 0, 0, "", "further upper limits on the power: a table of z, k and limit")       \
    X(real, model_error, "0.2", 0.01, 1, "",                                                                 \
      "the relative error of a simulated power spectrum, when it is compared with limits")
typedef struct {
    CONSTRAINTS_OPTIONS(OPTION_FIELD)
} ConstraintsConfig;
OPTION_TABLE(constraints_options, ConstraintsConfig, CONSTRAINTS_OPTIONS)

/* The constraints that need a simulation, and the others, which the galaxy prior is made of. */
#define POWER_LIMIT_KEYS "constraints.power_limits constraints.power_table constraints.model_error"
#define GALAXY_DATA_KEYS                                                                                     \
    "constraints. -constraints.power_limits -constraints.power_table -constraints.model_error"
