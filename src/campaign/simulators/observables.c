#include "dawn21/campaign/observables.h"

#include "varied.h"

#include "dawn21/base/memory.h"
#include "dawn21/prior/galaxy_posterior.h"
#include "dawn21/telescope/box_power.h"

#include <string.h>

/* A spectrum is of this much lightcone [Mpc], about as much as the tapered bands of HERA's limits. */
static const double CHUNK_DEPTH = 100;
static const double RESOLVED = 0.7; /* of the Nyquist wavenumber; the power at higher k depends on the grid */

static const struct {
    Column column;
    Series series;
} HISTORIES[] = {
    [OBSERVABLE_NEUTRAL_FRACTION] = {{"/neutral_fraction", .unit = "1"}, SERIES_NEUTRAL_FRACTION},
    [OBSERVABLE_GLOBAL_SIGNAL] = {{"/global_signal", .unit = "mK"}, SERIES_BRIGHTNESS_TEMP},
    [OBSERVABLE_SPIN_TEMP] = {{"/spin_temp", .unit = "K"}, SERIES_SPIN_TEMP},
    [OBSERVABLE_NEUTRAL_SPIN_TEMP] = {{"/neutral_spin_temp", .unit = "K"}, SERIES_NEUTRAL_SPIN_TEMP}};

typedef struct {
    SimulatorConfig config;
    option_text keys;
    Geometry geometry;
    BoxPower *power;
    PowerSpectra nodes; /* without values */
    double *chunk_redshift, *measured;
    Constraints constraints;
    const double *given;          /* the rows' parameters, or NULL to draw them with the next two, */
    GalaxyLikelihood *likelihood; /* which the first row makes */
    GalaxyProposal *proposal;
    double log_proposal; /* of the last row that was placed */
    Simulation *simulation;
} Observables;

static void place(Simulator *simulator, uint64_t campaign_seed, size_t row, double *theta) {
    Observables *self = simulator->state;
    const Prior *prior = simulator->prior;
    if (self->given) {
        memcpy(theta, self->given + row * prior->size, prior->size * sizeof *theta);
        return;
    }
    if (!self->proposal) {
        self->likelihood = galaxy_likelihood_create(&self->constraints, self->config.signal);
        self->proposal = galaxy_proposal_create(self->likelihood, prior, fixed_parameters(&self->config));
    }
    Rng rng = rng_stream(campaign_seed, "proposal", row);
    self->log_proposal = galaxy_proposal_draw(self->proposal, &rng, theta);
}

static bool take_slice(void *context, const Slice *slice, Error *err) {
    (void)err;
    Observables *self = context;
    box_power_take_slice(self->power, slice->index, slice->brightness, self->measured);
    return true;
}

static void store(const Observables *self, const Cosmology *cosmo, const Trial *trial) {
    const size_t shells = box_power_grid(self->power).shells, epochs = self->geometry.epochs;
    for (size_t c = 0; c < self->nodes.n_z; c++)
        for (size_t s = 0; s < self->nodes.n_k; s++)
            trial->data[c * self->nodes.n_k + s] = self->measured[MU_TERMS * (c * shells + s)];
    if (!trial->extras) return;
    const History *history = simulation_history(self->simulation);
    for (size_t h = 0; h < COUNT_OF(HISTORIES); h++)
        memcpy(trial->extras[h], history->series[HISTORIES[h].series], epochs * sizeof(double));
    *(double *)trial->extras[OBSERVABLE_OPTICAL_DEPTH] = history_optical_depth(history, cosmo);
    *(double *)trial->extras[OBSERVABLE_LOG_PROPOSAL] = self->log_proposal;
}

static bool simulate(Simulator *simulator, Ranks group, const Trial *trial, Error *err) {
    Observables *self = simulator->state;
    const Parameters row = parameters_at(fixed_parameters(&self->config), simulator->prior, trial->theta);
    const SliceSink sink = {.take = take_slice, .context = self, .sampled_histories = true};
    const bool ok = prepare_simulation(&self->simulation, self->config.signal, &row, group, err) &&
                    simulation_run(self->simulation, &row.astro, trial->seeds.cosmic, sink, err);
    if (ok && is_root(group)) store(self, &row.cosmology, trial);
    return ok;
}

static bool describe(const Simulator *simulator, DataFile *file, Error *err) {
    const Observables *self = simulator->state;
    return dataset_write(file, "/history/redshift", "1", VALUE_DOUBLE, SHAPE(self->geometry.epochs),
                         self->geometry.epoch_redshift, err) &&
           dataset_write(file, "/power/redshift", "1", VALUE_DOUBLE, SHAPE(self->nodes.n_z), self->nodes.z,
                         err) &&
           dataset_write(file, "/power/k", "1/Mpc", VALUE_DOUBLE, SHAPE(self->nodes.n_k), self->nodes.k, err);
}

static double time_trial(const Simulator *simulator) {
    const Observables *self = simulator->state;
    return simulation_time(self->config.signal, self->config.astro, (SliceSink){.sampled_histories = true});
}

static void release(void *state) {
    Observables *self = state;
    simulation_destroy(self->simulation);
    galaxy_proposal_destroy(self->proposal);
    galaxy_likelihood_destroy(self->likelihood);
    constraints_free(&self->constraints);
    if (self->power) box_power_destroy(self->power);
    geometry_destroy(&self->geometry);
    free(self->chunk_redshift);
    free(self->measured);
    free(self);
}

static bool set_up_spectra(Observables *self, Error *err) {
    const SignalConfig *signal = self->config.signal;
    const Geometry *geometry = &self->geometry;
    const int depth = fmax(rint(fmin(CHUNK_DEPTH, signal->box.length) / geometry->cell), 4);
    const TelescopeConfig chunks = {.chunk_mpc = depth * geometry->cell};
    self->power = box_power_create(&chunks, &signal->cosmology, cone_shape(signal, geometry), err);
    if (!self->power) return false;
    const PowerGrid grid = box_power_grid(self->power);
    self->measured = NEW(power_grid_size(grid), double);
    self->chunk_redshift = NEW(grid.chunks, double);
    for (int c = 0; c < grid.chunks; c++)
        self->chunk_redshift[c] = (slice_true_redshift(geometry, c * depth + (depth - 1) / 2) +
                                   slice_true_redshift(geometry, c * depth + depth / 2)) /
                                  2;
    size_t shells = grid.shells;
    while (shells > 2 && grid.k[shells - 1] > RESOLVED * M_PI / geometry->cell) shells--;
    self->nodes = (PowerSpectra){grid.chunks, shells, self->chunk_redshift, .k = grid.k};
    return true;
}

static void lay_out_rows(Simulator *simulator, const Observables *self) {
    simulator->n_data = self->nodes.n_z * self->nodes.n_k;
    simulator->data_names = NEW(simulator->n_data, Name);
    for (size_t i = 0; i < simulator->n_data; i++)
        snprintf(simulator->data_names[i], sizeof(Name), "z%.2f_k%.4g", self->nodes.z[i / self->nodes.n_k],
                 self->nodes.k[i % self->nodes.n_k]);
    for (size_t h = 0; h < COUNT_OF(HISTORIES); h++) {
        Column column = HISTORIES[h].column;
        column.type = VALUE_DOUBLE;
        column.shape = SHAPE(self->geometry.epochs);
        row_layout_add(&simulator->extras, column);
    }
    row_layout_add(&simulator->extras, (Column){"/optical_depth", "1", .type = VALUE_DOUBLE});
    row_layout_add(&simulator->extras, (Column){"/log_proposal", "1", .type = VALUE_DOUBLE});
}

static bool check_settings(const SimulatorConfig *config, Error *err) {
    if (config->campaign->theta != THETA_PRIOR || config->campaign->rounds > 1)
        return FAIL(err, ERROR_INPUT,
                    "campaign.simulator = observables draws its own parameters, so campaign.theta must be "
                    "prior and campaign.rounds 1");
    if (strcasecmp(config->prior->source, "galaxies") == 0)
        return FAIL(err, ERROR_INPUT,
                    "campaign.simulator = observables weights its simulations by [constraints], so "
                    "prior.source = galaxies would count them twice; set it to flat");
    return simulation_check(config->signal, err);
}

Simulator *observables_simulator_create(const SimulatorConfig *config, Error *err) {
    if (!check_settings(config, err)) return NULL;
    Observables *self = NEW(1, Observables);
    self->config = *config;
    self->geometry = geometry_create(config->signal);
    Simulator *simulator = NEW(1, Simulator);
    *simulator = (Simulator){.data_unit = "mK^2",
                             .state = self,
                             .simulate = simulate,
                             .place = place,
                             .describe = describe,
                             .time_trial = time_trial,
                             .release = release};
    if (!constraints_load(config->constraints, &config->signal->cosmology, &self->constraints, err) ||
        !vary_parameters(simulator, config, GALAXY_DATA_KEYS, self->keys, err) ||
        !set_up_spectra(self, err)) {
        simulator_destroy(simulator);
        return NULL;
    }
    lay_out_rows(simulator, self);
    const SimulationCost cost = simulation_cost(config->signal, config->campaign->ranks_per_simulation);
    simulator->core_seconds = cost.core_seconds;
    simulator->bytes_per_rank = cost.bytes_per_rank + box_power_bytes(self->power);
    return simulator;
}

void observables_place_at(Simulator *simulator, const double *theta) {
    ((Observables *)simulator->state)->given = theta;
}

bool observables_reach_limits(const Simulator *simulator, Error *err) {
    const Observables *self = simulator->state;
    return power_limits_reached(&self->constraints, &self->nodes, err);
}
