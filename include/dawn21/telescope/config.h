/* config.h: what a user can set about the observation. */
#pragma once

#include "dawn21/base/options.h"

typedef enum { POINTING_TRACK, POINTING_DRIFT } Pointing;
typedef enum { FOREGROUNDS_HORIZON, FOREGROUNDS_MODERATE, FOREGROUNDS_OPTIMISTIC } Foregrounds;
typedef enum { WEIGHTING_NOISE, WEIGHTING_UNIFORM } Weighting;

/* The keys that spectra of one box depend on, for keys_select(). */
#define TELESCOPE_KEYS "telescope. -telescope.area"

#define LAYOUT_NAMES "ska-aa4, ska-aastar, hera, builtin"
#define FOR_HERA(fallback) .when = {"layout", "hera", fallback}

#define TELESCOPE_OPTIONS(X)                                                                                 \
    X(text, layout, "ska-aa4", 0, 0, "", LAYOUT_NAMES " (SKA-Low as designed in 2016), or a station file")   \
    X(real, area, "0", 0, 41253, "square degrees",                                                           \
      "survey area, all as deep as one field; 0 means the field of view in forecast, and one box in run")    \
    X(real, hours, "1000", 0.01, 1e9, "h", "total observing time")                                           \
    X(real, track_hours, "6", 0.01, 12, "h", "observing time per day, centred on transit")                   \
    X(real, integration, "10", 1, 3600, "s", "time from one sample of a baseline's track to the next")       \
    X(real, declination, "-30", -90, 60, "degrees", "declination of the tracked field")                      \
    X(real, max_baseline, "2000", 10, 1e5, "m", "longer baselines are left out")                             \
    X(real, min_baselines, "1", 0.001, 1e6, "",                                                              \
      "a uv cell is used only if it holds this many baselines in every slice of a chunk")                    \
    X(real, diameter, "35", 1, 500, "m", "diameter of a station", FOR_HERA("14"))                            \
    X(real, break_mhz, "110", 1, 1e6, "MHz", "the effective area falls as 1/frequency^2 above this",         \
      FOR_HERA("1e6"))                                                                                       \
    X(real, t_receiver, "100", 0, 1e5, "K", "receiver temperature, which is added to that of the sky")       \
    X(text, sensitivity, "", 0, 0, "",                                                                       \
      "a table of MHz and one station's SEFD in Jy; it replaces the formula for T_sys/A")                    \
    X(choice, pointing, "track", 0, 0, "track|drift",                                                        \
      "follow one field, or let the sky drift through the zenith", FOR_HERA("drift"))                        \
    X(integer, polarisations, "2", 1, 2, "", "polarisations that are averaged")                              \
    X(integer, skip_chunks, "1", 0, 1000, "", "chunks left out at the low-redshift end")                     \
    X(real, chunk_mpc, "300", 1, 5000, "Mpc",                                                                \
      "depth of a chunk, the piece of the lightcone that gives one power spectrum")                          \
    X(real, z_max, "30", 1, 100, "", "no chunk reaches beyond this redshift")                                \
    X(choice, foregrounds, "horizon", 0, 0, "horizon|moderate|optimistic",                                   \
      "the foreground wedge reaches the horizon, a buffer beyond it, or only the edge of the field of "      \
      "view")                                                                                                \
    X(real, wedge, "1", 0, 10, "", "multiplies the slope of the wedge")                                      \
    X(real, buffer, "0", 0, 10, "1/Mpc", "extends the wedge by this much in k along the line of sight",      \
      .when = {"foregrounds", "moderate", "0.068"})                                                          \
    X(choice, weighting, "noise", 0, 0, "noise|uniform",                                                     \
      "how the modes of a bin are weighted; noise means 1/(noise + reference signal)^2",                     \
      .unrecorded = "uniform")                                                                               \
    X(real, reference_signal, "10", 0.001, 1e9, "mK^2", "the Delta^2 that noise weighting assumes")          \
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
