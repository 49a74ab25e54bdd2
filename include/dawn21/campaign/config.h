/* config.h: what a user can set about a campaign. */
#pragma once

#include "dawn21/base/options.h"

#define CAMPAIGN_OPTIONS(X) X(seed, seed, "1", 0, 0, "", "the seed of everything random, in every command")
typedef struct {
    CAMPAIGN_OPTIONS(OPTION_FIELD)
} CampaignConfig;
OPTION_TABLE(campaign_options, CampaignConfig, CAMPAIGN_OPTIONS)
