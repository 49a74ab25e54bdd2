#include "dawn21/campaign/simulator.h"

#include <stdlib.h>

Seeds row_seeds(uint64_t campaign_seed, size_t row) {
    return (Seeds){seed_derive(campaign_seed, "cosmic", row), seed_derive(campaign_seed, "noise", row)};
}

void row_draw(const Prior *prior, uint64_t campaign_seed, size_t row, double *theta) {
    Rng rng = rng_stream(campaign_seed, "prior", row);
    prior_draw(prior, &rng, theta);
}

static Simulator *own_simulator_create(const SimulatorConfig *config, Error *err) {
    (void)config;
    error_set(err, ERROR_INPUT,
              "campaign.simulator = own: only the program that made those rows can simulate them");
    return NULL;
}

Simulator *simulator_create(const SimulatorConfig *config, Error *err) {
    /* In the order of the words of campaign.simulator. */
    static Simulator *(*const table[])(const SimulatorConfig *, Error *) = {
        lightcone_simulator_create, slcp_simulator_create, two_moons_simulator_create, own_simulator_create};
    return table[config->campaign->simulator](config, err);
}

void simulator_destroy(Simulator *simulator) {
    if (!simulator) return;
    if (simulator->release) simulator->release(simulator->state);
    prior_free(simulator->prior);
    free(simulator->fiducial);
    free(simulator->data_names);
    free(simulator);
}
