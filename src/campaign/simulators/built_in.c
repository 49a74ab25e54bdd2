#include "dawn21/campaign/built_in.h"

static Simulator *own_simulator_create(const SimulatorConfig *config, Error *err) {
    (void)config;
    error_set(err, ERROR_INPUT,
              "campaign.simulator = own: only the program that made those simulations can make more");
    return NULL;
}

Simulator *simulator_create(const SimulatorConfig *config, Error *err) {
    /* In the order of the words of campaign.simulator. */
    static Simulator *(*const table[])(const SimulatorConfig *, Error *) = {
        lightcone_simulator_create, slcp_simulator_create, two_moons_simulator_create,
        observables_simulator_create, own_simulator_create};
    return table[config->campaign->simulator](config, err);
}
