/* job.h: every section of a job file in one struct. */
#pragma once

#include "dawn21/base/settings.h"
#include "dawn21/campaign/config.h"
#include "dawn21/inference/config.h"
#include "dawn21/nde/config.h"
#include "dawn21/prior/astro_prior.h"
#include "dawn21/signal/config.h"
#include "dawn21/summary/config.h"
#include "dawn21/telescope/config.h"

/* The settings that say what a likelihood is a likelihood of. */
#define EXPERIMENT_KEYS "box. cosmology. physics. " TELESCOPE_KEYS " campaign.simulator"

/* The settings behind a row of lightcones, outside [campaign]. */
#define SIMULATION_KEYS "box. cosmology. physics. astro. " TELESCOPE_KEYS " prior. " GALAXY_DATA_KEYS

/* The settings behind a forecast. */
#define FORECAST_KEYS                                                                                        \
    SIMULATION_KEYS                                                                                          \
    " telescope.area -telescope.cylindrical_bins -telescope.modes_k_max campaign.seed forecast."

/* Those that a CSV file of spectra records. */
#define PHYSICS_KEYS "physics."

#define SIMULATE_OPTIONS(X)                                                                                  \
    X(text, fields, "", 0, 0, "list",                                                                        \
      "fields to write besides the brightness, such as spin_temp velocity, or all")                          \
    X(flag, gas_fields, "no", 0, 0, "", "add neutral_fraction and density to those fields")                  \
    X(text, coeval_redshifts, "", 0, 0, "list",                                                              \
      "also write the whole box at each of these redshifts, from 5 to 35")                                   \
    X(flag, full_histories, "no", 0, 0, "", "also write the mean spin and brightness temperatures; slower")  \
    X(flag, timings, "no", 0, 0, "", "print the seconds that each stage took")
typedef struct {
    SIMULATE_OPTIONS(OPTION_FIELD)
} SimulateConfig;
OPTION_TABLE(simulate_options, SimulateConfig, SIMULATE_OPTIONS)

#define FORECAST_OPTIONS(X)                                                                                  \
    X(real, step, "0.01", 1e-4, 0.2, "",                                                                     \
      "step of the finite differences, as a fraction of each parameter's usual range")                       \
    X(real, model_error, "0", 0, 10, "",                                                                     \
      "a fraction of the signal that is added in quadrature to each error")                                  \
    X(integer, realisations, "0", 0, 1e4, "",                                                                \
      "initial fields to average over; 0 chooses from 8 (up to 75 cells) down to 1 (from 132 cells)")
typedef struct {
    FORECAST_OPTIONS(OPTION_FIELD)
} ForecastConfig;
OPTION_TABLE(forecast_options, ForecastConfig, FORECAST_OPTIONS)

#define STUDY_OPTIONS(X)                                                                                     \
    X(integer, realisations, "1000", 2, 1e6, "",                                                             \
      "simulations of the fiducial model, from which its covariance is found")                               \
    X(flag, classic, "yes", 0, 0, "", "sample the two classic likelihoods, which call the simulator")        \
    X(text, percents, "50 10", 0, 0, "list",                                                                 \
      "the mixture is also trained on each of these percentages of the simulations")                         \
    X(integer, fine_mocks, "0", 0, 1e6, "",                                                                  \
      "mock observations to simulate with cells half as wide, to test the grid by SBC")
typedef struct {
    STUDY_OPTIONS(OPTION_FIELD)
} StudyConfig;
OPTION_TABLE(study_options, StudyConfig, STUDY_OPTIONS)

#define PREDICT_OPTIONS(X) X(integer, samples, "200", 1, 1e5, "", "the most posterior samples to simulate")
typedef struct {
    PREDICT_OPTIONS(OPTION_FIELD)
} PredictConfig;
OPTION_TABLE(predict_options, PredictConfig, PREDICT_OPTIONS)

#define BENCHMARK_OPTIONS(X)                                                                                 \
    X(text, budgets, "1000 10000 100000", 0, 0, "list",                                                      \
      "the values of campaign.samples to try, in rising order")                                              \
    X(integer, runs, "10", 1, 1e4, "", "runs at each budget, each with its own observation and seed")
typedef struct {
    BENCHMARK_OPTIONS(OPTION_FIELD)
} BenchmarkConfig;
OPTION_TABLE(benchmark_options, BenchmarkConfig, BENCHMARK_OPTIONS)

typedef struct {
    SignalConfig signal;
    Astro astro;
    SimulateConfig simulate;
    TelescopeConfig telescope;
    PriorConfig prior;
    ConstraintsConfig constraints;
    CampaignConfig campaign;
    SummaryConfig summary;
    TrainConfig train;
    InferConfig infer;
    SbcConfig sbc;
    ForecastConfig forecast;
    StudyConfig study;
    PredictConfig predict;
    BenchmarkConfig benchmark;
    Settings settings; /* points into the fields above, so copy a Job with job_copy() only */
} Job;

/* Both are released with free(). */
Job *job_create(void); /* at the defaults */
Job *job_copy(const Job *job);

static inline PriorSettings prior_settings(const Job *job) {
    return (PriorSettings){&job->prior, &job->constraints, &job->signal, &job->astro};
}

/* Whether its rows are universes, as opposed to draws from a formula or from the caller's simulator. */
static inline bool simulates_lightcones(const Job *job) {
    return job->campaign.simulator == SIMULATOR_LIGHTCONE || job->campaign.simulator == SIMULATOR_OBSERVABLES;
}
