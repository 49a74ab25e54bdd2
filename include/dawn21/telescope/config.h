/* config.h: what a user can set about the observation. */
#pragma once

#include "dawn21/base/options.h"

#define TELESCOPE_OPTIONS(X) X(text, layout, "builtin", 0, 0, "", "builtin, or a station file")
typedef struct {
    TELESCOPE_OPTIONS(OPTION_FIELD)
} TelescopeConfig;
OPTION_TABLE(telescope_options, TelescopeConfig, TELESCOPE_OPTIONS)
