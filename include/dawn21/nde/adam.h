/* adam.h: one step of Adam (Kingma & Ba 2015). */
#pragma once

#include <stddef.h>

typedef struct {
    size_t n_weights;
    float *momentum, *variance; /* [n_weights], borrowed: running means of the gradient and of its square */
    float variance_memory;      /* beta_2 */
    float epsilon;
} Adam;

typedef struct {
    double age; /* steps since the running means were zero, this one included */
    double rate;
    double penalty; /* the loss of a row is taken to hold penalty / 2 times each squared weight too */
    double scale;   /* turns the gradient that is given into that of one row */
    /* It also holds sparsity / 2 times log(w^2 + SMALL_WEIGHT^2), which pulls hard on a small weight w and
     * hardly at all on a large one: the prior of Figueiredo (2003), rounded off at zero. */
    double sparsity;
} AdamStep;

#define SMALL_WEIGHT 0.03f

/* Also clears the gradient for the next step, while it is in the cache. */
void adam_step(const Adam *adam, AdamStep step, float *gradient, float *weights);
