#include "pool.h"

#include <math.h>

void pool_free(Pool *pool) {
    points_free(&pool->points);
    for (size_t i = 0; i < POOL_MEMORY; i++) proposal_free(&pool->recent[i]);
}

void pool_add(Pool *pool, const Proposal *proposal, double attempts, Points *draws) {
    Points *points = &pool->points;
    if (proposal->count == 0) { /* the prior's draws all come first */
        for (size_t i = 0; i < points->n; i++) points->log_drawn[i] += log1p(attempts / pool->prior_draws);
        pool->prior_draws += attempts;
    } else {
        proposal_count_draws(proposal, attempts, points);
        Proposal *oldest = &pool->recent[pool->batches++ % POOL_MEMORY];
        proposal_free(oldest);
        oldest->dim = proposal->dim;
        proposal_add_all(oldest, proposal, attempts);
    }
    const double log_prior_draws = log(pool->prior_draws);
    for (size_t i = 0; i < draws->n; i++) draws->log_drawn[i] = log_prior_draws + draws->log_prior[i];
    for (size_t i = 0; i < POOL_MEMORY; i++) proposal_count_draws(&pool->recent[i], 1, draws);
    Points possible = points_above(draws, draws->log_like, -INFINITY);
    points_append(points, &possible);
    points_free(&possible);
}
