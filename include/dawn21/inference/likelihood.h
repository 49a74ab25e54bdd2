/* likelihood.h: all that the sampler knows of a network, a simulator or a formula. */
#pragma once

#include "dawn21/base/error.h"

#include <stddef.h>

/* The likelihood of one observation, as a function of the parameters. */
typedef struct {
    /* Fills log_like[n] [nats] for theta[n][parameters], all inside the prior. -INFINITY rules a point out. */
    bool (*evaluate)(void *context, size_t n, const double *theta, double *log_like, Error *err);
    void *context; /* borrowed */
} Likelihood;
