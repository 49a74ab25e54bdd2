/* classifier.h: a perceptron that tells two classes of points apart. Like an Estimator, it is pure functions
 * of one flat vector of weights. */
#pragma once

#include "dawn21/nde/network.h"

typedef struct Classifier Classifier;

Classifier *classifier_create(NetworkShape shape);
void classifier_free(Classifier *classifier);
size_t classifier_weight_count(const Classifier *classifier);
/* Uniform weights and biases, as in Glorot & Bengio (2010). */
void classifier_initialise(const Classifier *classifier, Rng *rng, float *w);
/* As network_initialise() does, with logits close to zero. That suits many layers. */
void classifier_initialise_deep(const Classifier *classifier, Rng *rng, float *w);

/* One tile: write its n points into the inputs, go forward, and in training back with d loss / d logit. */
Lanes *classifier_inputs(const Classifier *classifier);
void classifier_forward(Classifier *classifier, const float *w, size_t n, Lanes *logit);
void classifier_backward(Classifier *classifier, const float *w, size_t n, const Lanes *slope,
                         float *gradient);

typedef struct {         /* all borrowed */
    const float *points; /* [][n_inputs] */
    const bool *labels;
    const size_t *chosen; /* [n]: the points to use */
    size_t n;
} Labelled;

/* Returns the log loss summed over the points, plus penalty / 2 times the sum of the squared weights, biases
 * apart. Adds its gradient. */
double classifier_loss(Classifier *classifier, const float *w, Labelled set, float penalty, float *gradient);
/* How many of the points get their own label. */
size_t classifier_hits(Classifier *classifier, const float *w, Labelled set);
