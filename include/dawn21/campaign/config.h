/* config.h: what a user can set about a campaign. */
#pragma once

#include "dawn21/base/options.h"

typedef enum {
    SIMULATOR_LIGHTCONE,
    SIMULATOR_SLCP,
    SIMULATOR_TWO_MOONS,
    SIMULATOR_OBSERVABLES,
    SIMULATOR_OWN
} SimulatorKind;
typedef enum { THETA_PRIOR, THETA_FIXED } ThetaSource;

enum { ROUNDS_MAX = 100 };

#define CAMPAIGN_OPTIONS(X)                                                                                  \
    X(choice, simulator, "lightcone", 0, 0, "lightcone|slcp|two-moons|observables|own",                      \
      "what is simulated; observables is for real data, and own marks a database from your own simulator")   \
    X(integer, samples, "78000", 1, 1e7, "simulations", "the size of the database; raise it to extend one")  \
    X(seed, seed, "1", 0, 0, "", "the seed of everything random, in every command")                          \
    X(choice, theta, "prior", 0, 0, "prior|fixed",                                                           \
      "draw the parameters from the prior, or fix them at their astro values to measure a covariance")       \
    X(integer, rounds, "1", 1, ROUNDS_MAX, "",                                                               \
      "the sequential rounds of run; those after the first simulate near the observation's posterior")       \
    X(real, tempering, "0.5", 0.01, 1, "",                                                                   \
      "later rounds draw from the prior times this power of the likelihood")                                 \
    X(text, aiming, "", 0, 0, "list",                                                                        \
      "train settings for the models that guide later rounds, as in: ensemble=1 max_steps=20000")            \
    X(integer, ranks_per_simulation, "1", 1, 2048, "", "MPI processes that share one box")                   \
    X(flag, modes, "yes", 0, 0, "",                                                                          \
      "keep each simulation's noiseless Fourier modes, so that observe can try other telescopes")            \
    X(flag, histories, "yes", 0, 0, "", "keep each simulation's global signal and mean spin temperature",    \
      .unrecorded = "no")                                                                                    \
    X(text, lightcones, "", 0, 0, "list", "simulations whose whole lightcones are kept, as in: 0-9 500")     \
    X(integer, failures, "0", 0, 1e7, "simulations", "how many may fail with only a warning")                \
    X(choice, writers, "auto", 0, 0, "auto|workers|master",                                                  \
      "which MPI processes write the database; auto picks the master where workers are unsafe, as on NFS")
typedef struct {
    CAMPAIGN_OPTIONS(OPTION_FIELD)
} CampaignConfig;
OPTION_TABLE(campaign_options, CampaignConfig, CAMPAIGN_OPTIONS)
