/* config.h: which parameters vary, and how they are drawn. */
#pragma once

#include "dawn21/base/options.h"

#define PRIOR_OPTIONS(X)                                                                                     \
    X(text, parameters, "f_star10 f_esc10 m_turn e0 l_x", 0, 0, "", "the astro keys that vary")
typedef struct {
    PRIOR_OPTIONS(OPTION_FIELD)
} PriorConfig;
OPTION_TABLE(prior_options, PriorConfig, PRIOR_OPTIONS)
