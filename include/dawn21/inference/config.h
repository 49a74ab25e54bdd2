/* config.h: what a user can set about posteriors and their calibration. */
#pragma once

#include "dawn21/base/options.h"

typedef enum { CLASSIC_FIXED_COV, CLASSIC_FIXED_VAR, CLASSIC_BOTH } ClassicKind;

#define INFER_OPTIONS(X)                                                                                     \
    X(text, observation, "", 0, 0, "",                                                                       \
      "the observation's file; without it, run makes a mock observation at the astro values")                \
    X(flag, noise_subtracted, "no", 0, 0, "",                                                                \
      "the mean noise has been subtracted from the observed spectra")                                        \
    X(text, hold, "", 0, 0, "list", "parameters to fix and not infer, as in: e0 0.7, l_x 40")                \
    X(flag, accept_mismatch, "no", 0, 0, "",                                                                 \
      "go on even if the observation is from other physics or another telescope than the likelihood")        \
    X(flag, accept_unfamiliar, "no", 0, 0, "",                                                               \
      "go on even if the observation is unlike all the simulations")                                         \
    X(flag, accept_extrapolation, "no", 0, 0, "",                                                            \
      "go on even if the posterior lies where the training set has no simulation")                           \
    X(integer, samples, "2000", 1, 1e6, "", "independent posterior samples to write")                        \
    X(integer, live_points, "576", 50, 1e5, "",                                                              \
      "live points of the nested sampler; more of them find narrower modes")                                 \
    X(integer, max_evaluations, "0", 0, 1e8, "",                                                             \
      "calls of the likelihood before the sampler gives up; 0 means 3 million plus 20 a sample")             \
    X(choice, classic, "fixed-cov", 0, 0, "fixed-cov|fixed-var|both",                                        \
      "the classic Gaussian likelihood to use when infer is given a fiducial file")                          \
    X(real, checkpoint_seconds, "60", 0, 1e6, "s", "time between saves of a classic likelihood's simulations")
typedef struct {
    INFER_OPTIONS(OPTION_FIELD)
} InferConfig;
OPTION_TABLE(infer_options, InferConfig, INFER_OPTIONS)

#define SBC_OPTIONS(X)                                                                                       \
    X(integer, cases, "-1", -1, 1e7, "",                                                                     \
      "test simulations to use as mock observations; -1 means all, and 0 skips SBC in run")                  \
    X(flag, accept_mismatch, "no", 0, 0, "", "go on even if the database has other settings than the model") \
    X(text, table, "", 0, 0, "", "also write the report to this CSV file, replacing an earlier one")         \
    X(integer, live_points, "576", 50, 1e5, "",                                                              \
      "live points of the nested sampler, for each mock observation")                                        \
    X(integer, max_evaluations, "1000000", 1, 1e8, "",                                                       \
      "calls of the likelihood before a mock observation counts as failed")                                  \
    X(real, failures, "0.01", 0, 0.5, "",                                                                    \
      "the fraction of the mock observations that may fail with only a warning")
typedef struct {
    SBC_OPTIONS(OPTION_FIELD)
} SbcConfig;
OPTION_TABLE(sbc_options, SbcConfig, SBC_OPTIONS)
