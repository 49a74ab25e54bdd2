/* config.h: what a user can set about training. */
#pragma once

#include "dawn21/base/options.h"

enum { MEMBERS_MAX = 64, KNOTS_MAX = 64, EPOCHS_MAX = 1000000 };

typedef enum { METHOD_LIKELIHOOD, METHOD_POSTERIOR, METHOD_RATIO } Method;
typedef enum { REDUCTION_NONE, REDUCTION_AUTO, REDUCTION_LINEAR, REDUCTION_PRINCIPAL } ReductionChoice;

#define TRAIN_OPTIONS(X)                                                                                     \
    X(choice, method, "likelihood", 0, 0, "likelihood|posterior|ratio",                                      \
      "what is learned; a ratio is always a classifier, whatever train.estimator says")                      \
    X(text, estimator, "mixture", 0, 0, "list",                                                              \
      "fixed-var, fixed-cov, varying-var, varying-cov, mixture or maf; list several, or say all, to rank "   \
      "them")                                                                                                \
    X(integer, ensemble, "1", 1, MEMBERS_MAX, "", "estimators trained from different starts and combined")   \
    X(integer, components, "3", 1, 64, "", "Gaussians in a mixture, unless the data have more branches")     \
    X(integer, max_branches, "8", 1, 64, "",                                                                 \
      "the most branches that a mixture looks for, each with a Gaussian of its own")                         \
    X(integer, layers, "10", 1, 64, "", "hidden layers of the Gaussians and the classifier")                 \
    X(integer, width, "100", 2, 2048, "", "units in each hidden layer")                                      \
    X(choice, activation, "leaky-relu", 0, 0, "leaky-relu|relu|silu", "of the hidden units")                 \
    X(flag, linear_path, "no", 0, 0, "",                                                                     \
      "add a linear term to the means of the Gaussians; a likelihood with branches always has it")           \
    X(integer, correlation_features, "-1", -1, 2048, "",                                                     \
      "hidden units that correlations vary with; -1 is as many as the rows can support")                     \
    X(integer, flow_transforms, "10", 1, 64, "", "transforms in a maf")                                      \
    X(integer, flow_layers, "2", 1, 16, "", "hidden layers in each of them")                                 \
    X(integer, flow_knots, "-1", -1, KNOTS_MAX, "",                                                          \
      "of a spline in each transform; -1 is 8 for a posterior, and otherwise none")                          \
    X(text, fiducial, "", 0, 0, "",                                                                          \
      "the file from `covariance` with the matrix for fixed-var and fixed-cov; without it, that of the "     \
      "residuals")                                                                                           \
    X(flag, accept_failed_rows, "no", 0, 0, "",                                                              \
      "leave out simulations that failed or hold a NaN, and go on")                                          \
    X(flag, compress, "yes", 0, 0, "", "take the logarithm, or asinh, of columns that span decades")         \
    X(choice, reduction, "none", 0, 0, "none|auto|linear|principal",                                         \
      "auto drops data that are pure noise, and turns discrete data into one linear summary for each "       \
      "parameter; linear does so with any data; principal keeps four principal components for each, and is " \
      "the default for cylindrical spectra")                                                                 \
    X(real, fraction, "1", 1e-6, 1, "", "of the training rows to use, for learning curves")                  \
    X(real, validation_fraction, "1", 1e-6, 1, "",                                                           \
      "of the validation set to use, to count what training needs")                                          \
    X(integer, batch, "100", 1, 1e6, "rows", "the batch of all ranks together")                              \
    X(real, learning_rate, "0.003", 1e-8, 1e3, "", "Adam's, at the start")                                   \
    X(real, weight_penalty, "50", 0, 1e6, "", "the inverse variance of a Gaussian prior on each weight")     \
    X(real, sparsity, "0", 0, 100, "",                                                                       \
      "of a further prior that draws a likelihood's needless weights to zero; at 1 it is flat in their "     \
      "logarithm")                                                                                           \
    X(real, averaging, "0.1", 0, 1, "",                                                                      \
      "the latest share of the steps over which weights are averaged; 0 is none")                            \
    X(integer, patience, "0", 0, 1e6, "epochs",                                                              \
      "without progress before the rate falls, and at last training ends; 0 is automatic")                   \
    X(integer, max_epochs, "5000", 1, EPOCHS_MAX, "", "a cap beside early stopping")                         \
    X(integer, max_steps, "0", 0, 1e9, "batches",                                                            \
      "a budget, in whose second half the rate falls to zero; 0 is none")                                    \
    X(real, checkpoint_seconds, "60", 0, 1e6, "s", "between checkpoints")
typedef struct {
    TRAIN_OPTIONS(OPTION_FIELD)
} TrainConfig;
OPTION_TABLE(train_options, TrainConfig, TRAIN_OPTIONS)

/* Only likelihoods get the sparse prior: on SLCP it keeps a ratio from learning at all. */
static inline double sparsity_in_use(const TrainConfig *config) {
    return config->method == METHOD_LIKELIHOOD ? config->sparsity : 0;
}
