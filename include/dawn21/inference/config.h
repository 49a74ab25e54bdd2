/* config.h: what a user can set about posteriors and their calibration. */
#pragma once

#include "dawn21/base/options.h"

#define INFER_OPTIONS(X) X(integer, samples, "10000", 1, 1e7, "", "posterior samples written")
typedef struct {
    INFER_OPTIONS(OPTION_FIELD)
} InferConfig;
OPTION_TABLE(infer_options, InferConfig, INFER_OPTIONS)

#define SBC_OPTIONS(X)                                                                                       \
    X(integer, cases, "-1", -1, 1e7, "",                                                                     \
      "held-out rows to rank; -1 is all of them, and 0 skips the stage in run")
typedef struct {
    SBC_OPTIONS(OPTION_FIELD)
} SbcConfig;
OPTION_TABLE(sbc_options, SbcConfig, SBC_OPTIONS)
