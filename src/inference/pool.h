/* pool.h: the points drawn so far, taken as one sample from the sum of all the proposals (Cornuet et al.
 * 2012), and the sampler's two stages, which share it. */
#pragma once

#include "proposal.h"
#include "target.h"

typedef struct {
    Target target;
    Rng rng;
    Points points;
    double prior_draws;
    Proposal history; /* every proposal so far, weighted by its number of draws */
} Pool;

void pool_free(Pool *pool);
/* Takes in evaluated draws from `proposal`, or from the prior if that has no components. */
void pool_add(Pool *pool, const Proposal *proposal, double attempts, Points *draws);

/* Raises the likelihood threshold until little of the evidence lies above it. */
bool descend(Pool *pool, size_t live_points, Error *err);
/* Fills in the samples and the evidence. */
bool harvest(Pool *pool, size_t samples, Posterior *posterior, Error *err);
