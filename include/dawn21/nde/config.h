/* config.h: what a user can set about training. */
#pragma once

#include "dawn21/base/options.h"

#define TRAIN_OPTIONS(X) X(integer, batch, "100", 1, 1e6, "rows", "the batch of all ranks together")
typedef struct {
    TRAIN_OPTIONS(OPTION_FIELD)
} TrainConfig;
OPTION_TABLE(train_options, TrainConfig, TRAIN_OPTIONS)
