/* config.h: what a user can set about the observation. */
#pragma once

#include "dawn21/base/options.h"

#define TELESCOPE_OPTIONS(X)                                                                                 \
    X(text, layout, "builtin", 0, 0, "", "builtin, or a station file")                                       \
    X(real, hours, "1000", 0.01, 1e9, "h", "total observing time")                                           \
    X(real, track_hours, "6", 0.01, 12, "h", "observing time per day, centred on transit")                   \
    X(real, integration, "10", 1, 3600, "s", "time from one sample of a track to the next")                  \
    X(real, declination, "-30", -90, 60, "degrees", "of the field")                                          \
    X(real, max_baseline, "2000", 10, 1e5, "m", "longer baselines are left out")                             \
    X(real, min_baselines, "1", 0.001, 1e6, "",                                                              \
      "that a uv cell must hold in every slice of a chunk to be used")                                       \
    X(real, diameter, "35", 1, 500, "m", "of a station")                                                     \
    X(real, break_mhz, "110", 1, 1e6, "MHz", "the effective area falls as 1/frequency^2 above this")         \
    X(real, t_receiver, "100", 0, 1e5, "K", "added to the temperature of the sky")                           \
    X(text, sensitivity, "", 0, 0, "",                                                                       \
      "a table of MHz and one station's SEFD in Jy; replaces the three keys above")                          \
    X(integer, polarisations, "2", 1, 2, "", "averaged")                                                     \
    X(integer, skip_chunks, "1", 0, 1000, "", "chunks left out at the near end")                             \
    X(real, chunk_mpc, "300", 1, 5000, "Mpc", "depth of a chunk of the lightcone")                           \
    X(real, z_max, "30", 1, 100, "", "no chunk reaches beyond this redshift")                                \
    X(real, wedge, "1", 0, 10, "", "slope of the foreground wedge, over that of the horizon")                \
    X(real, buffer, "0", 0, 10, "1/Mpc", "added to the wedge")                                               \
    X(real, k_min, "0.2", 0.001, 100, "1/Mpc", "lower edge of the first bin")                                \
    X(real, k_max, "0.6", 0.001, 100, "1/Mpc", "upper edge of the last bin")                                 \
    X(integer, bins, "4", 1, 200, "", "logarithmic bins of k in each chunk")                                 \
    X(integer, cylindrical_bins, "0", 0, 100, "",                                                            \
      "bins of k across and along the line of sight; 0 for none")                                            \
    X(real, modes_k_max, "0", 0, 100, "1/Mpc",                                                               \
      "a database keeps modes up to this or k_max, whichever is higher")
typedef struct {
    TELESCOPE_OPTIONS(OPTION_FIELD)
} TelescopeConfig;
OPTION_TABLE(telescope_options, TelescopeConfig, TELESCOPE_OPTIONS)
