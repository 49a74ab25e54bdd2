/* config.h: what a user can set about training. */
#pragma once

#include "dawn21/base/options.h"

enum { MEMBERS_MAX = 64, KNOTS_MAX = 64, EPOCHS_MAX = 1000000 };

typedef enum { METHOD_LIKELIHOOD, METHOD_POSTERIOR, METHOD_RATIO } Method;
typedef enum { REDUCTION_NONE, REDUCTION_AUTO, REDUCTION_LINEAR, REDUCTION_PRINCIPAL } ReductionChoice;

#define TRAIN_OPTIONS(X)                                                                                     \
    X(choice, method, "likelihood", 0, 0, "likelihood|posterior|ratio",                                      \
      "what is learned; ratio always uses a classifier, and ignores train.estimator")                        \
    X(text, estimator, "mixture", 0, 0, "list",                                                              \
      "fixed-var, fixed-cov, varying-var, varying-cov, mixture or maf; list several, or say all, to "        \
      "compare them")                                                                                        \
    X(integer, ensemble, "1", 1, MEMBERS_MAX, "",                                                            \
      "networks that are trained from different random starts and combined")                                 \
    X(integer, components, "3", 1, 64, "", "Gaussians in a mixture, unless the data have more branches")     \
    X(integer, max_branches, "8", 1, 64, "",                                                                 \
      "the most branches (distinct outcomes at the same parameters) that a mixture looks for")               \
    X(integer, layers, "10", 1, 64, "", "hidden layers of the Gaussian estimators and the classifier")       \
    X(integer, width, "100", 2, 2048, "", "units in each hidden layer")                                      \
    X(choice, activation, "leaky-relu", 0, 0, "leaky-relu|relu|silu",                                        \
      "the activation function of the hidden units")                                                         \
    X(flag, linear_path, "no", 0, 0, "",                                                                     \
      "add a term linear in the parameters to each Gaussian's mean; always on for data with branches")       \
    X(integer, correlation_features, "-1", -1, 2048, "",                                                     \
      "hidden units on which the correlations depend; -1 chooses by the size of the training set")           \
    X(integer, flow_transforms, "10", 1, 64, "", "transforms in a maf")                                      \
    X(integer, flow_layers, "2", 1, 16, "", "hidden layers in each transform of a maf")                      \
    X(integer, flow_knots, "-1", -1, KNOTS_MAX, "",                                                          \
      "knots of a spline in each transform of a maf; -1 means 8 for a posterior, and otherwise no spline")   \
    X(text, fiducial, "", 0, 0, "",                                                                          \
      "the file from `covariance` that gives fixed-var and fixed-cov their matrix; without it, they use "    \
      "the covariance of their residuals")                                                                   \
    X(flag, accept_failed_rows, "no", 0, 0, "",                                                              \
      "leave out simulations that failed or hold a NaN, and go on")                                          \
    X(flag, compress, "yes", 0, 0, "", "take the logarithm, or asinh, of columns that span decades")         \
    X(choice, reduction, "none", 0, 0, "none|auto|linear|principal",                                         \
      "reduce the data to fewer numbers: auto drops pure noise, and summarises discrete data linearly; "     \
      "linear summarises any data; principal keeps principal components, and is the default for "            \
      "cylindrical spectra")                                                                                 \
    X(real, fraction, "1", 1e-6, 1, "", "use only this fraction of the training set, for a learning curve")  \
    X(real, validation_fraction, "1", 1e-6, 1, "", "use only this fraction of the validation set")           \
    X(integer, batch, "100", 1, 1e6, "simulations", "the size of a batch, over all MPI processes together")  \
    X(real, learning_rate, "0.003", 1e-8, 1e3, "", "the first learning rate of the Adam optimiser")          \
    X(real, weight_penalty, "50", 0, 1e6, "", "the inverse variance of a Gaussian prior on each weight")     \
    X(real, sparsity, "0", 0, 100, "",                                                                       \
      "the strength of a prior that pulls unneeded weights to zero, for likelihoods only; at 1 it is "       \
      "flat in their logarithm")                                                                             \
    X(real, averaging, "0.1", 0, 1, "",                                                                      \
      "the weights are averaged over this last fraction of the steps; 0 turns that off")                     \
    X(integer, patience, "0", 0, 1e6, "epochs",                                                              \
      "how long to wait for progress before lowering the learning rate or stopping; 0 is automatic")         \
    X(integer, max_epochs, "5000", 1, EPOCHS_MAX, "",                                                        \
      "stop after this many epochs, even if the loss still falls")                                           \
    X(integer, max_steps, "0", 0, 1e9, "batches",                                                            \
      "stop after this many, with the learning rate falling to zero over the second half; 0 means no "       \
      "limit")                                                                                               \
    X(real, checkpoint_seconds, "60", 0, 1e6, "s", "time between checkpoints")
typedef struct {
    TRAIN_OPTIONS(OPTION_FIELD)
} TrainConfig;
OPTION_TABLE(train_options, TrainConfig, TRAIN_OPTIONS)

/* Only likelihoods get the sparse prior: on SLCP it keeps a ratio from learning at all. */
static inline double sparsity_in_use(const TrainConfig *config) {
    return config->method == METHOD_LIKELIHOOD ? config->sparsity : 0;
}
