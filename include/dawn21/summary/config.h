/* config.h: which data a likelihood is of. These keys belong to [train]. */
#pragma once

#include "dawn21/base/options.h"

#define SUMMARY_OPTIONS(X)                                                                                   \
    X(text, data, "power", 0, 0, "list",                                                                     \
      "the summaries to learn from: power, cylindrical, global_signal, tau, luminosity_function")            \
    X(real, z_min, "0", 0, 100, "", "data below this redshift are left out")                                 \
    X(real, z_max, "100", 0, 100, "", "data above this redshift are left out")                               \
    X(real, k_min, "0", 0, 100, "1/Mpc", "bins whose mean k is below this are left out")                     \
    X(real, k_max, "100", 0, 100, "1/Mpc", "bins whose mean k is above this are left out")                   \
    X(real, global_signal_error, "10", 0.01, 1e4, "mK", "noise in each channel of the global signal")        \
    X(real, tau_error, "0.007", 1e-5, 1, "", "noise on the optical depth")                                   \
    X(real, luminosity_error, "0.2", 0.001, 10, "dex", "noise on each point of a luminosity function")       \
    X(real, faintest, "-17", -20, -10, "AB mag", "luminosity functions run from -20 to this magnitude")
typedef struct {
    SUMMARY_OPTIONS(OPTION_FIELD)
} SummaryConfig;
OPTION_TABLE(summary_options, SummaryConfig, SUMMARY_OPTIONS)

#define SUMMARY_KEYS                                                                                         \
    "train.data train.z_min train.z_max train.k_min train.k_max train.global_signal_error train.tau_error "  \
    "train.luminosity_error train.faintest"
