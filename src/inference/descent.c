/* The nested levels. A batch is drawn from a fit to the live points, and the best points so far live on. */
#include "pool.h"

#include <math.h>

/* The descent ends when the live points hold less than this share of the evidence. */
static const double LIVE_SHARE = 0.1;
/* On a plateau the batch doubles this often in search of higher ground, before it is taken for the top. */
enum { PLATEAU_DOUBLINGS = 4 };

static size_t live_count(size_t asked, size_t dim, size_t components) {
    const size_t per_component = 2 * (dim * (dim + 3) / 2 + 4); /* of its free parameters */
    const double wanted = (double)per_component * fmin(fmax((double)components, 2), 16);
    return (size_t)fmax((double)asked, wanted);
}

static bool draw_batch(Pool *pool, const Proposal *proposal, size_t n, Error *err) {
    Target *target = &pool->target;
    if (n > target_evaluations_left(target))
        return target->best_log_like == -INFINITY
                   ? FAIL(err, ERROR_FAILED, "the likelihood is zero at all %zu draws from the prior",
                          target->evaluations)
                   : FAIL(err, ERROR_FAILED,
                          "the peak of the likelihood was not reached in %zu evaluations; its log was %.6g "
                          "and still rising",
                          target->evaluations, target->best_log_like);
    double attempts = proposal->count ? 0 : (double)n;
    Points draws = proposal->count ? proposal_draw(proposal, n, &pool->rng, &attempts)
                                   : target_draw_prior(target, n, &pool->rng);
    const bool ok = target_evaluate(target, &draws, err);
    if (ok) pool_add(pool, proposal, attempts, &draws);
    points_free(&draws);
    return ok;
}

/* Forgets the dead points that can never matter to the posterior. */
static void forget_negligible(Points *points, double threshold) {
    for (size_t i = 0; i < points->n; i++)
        if (points->log_like[i] >= threshold) points->weight[i] = 1;
    Points kept = points_above(points, points->weight, 1e-9);
    points_free(points);
    *points = kept;
}

/* The likelihood that `wanted` points exceed. Points tied there die together, so no plateau is cut through.
 */
static double next_threshold(const Points *points, size_t wanted) {
    return points->n > wanted ? kth_largest(points->log_like, points->n, wanted) : -INFINITY;
}

bool descend(Pool *pool, size_t live_points, Error *err) {
    Points *points = &pool->points;
    Proposal proposal = {.dim = points->dim};
    size_t wanted = live_count(live_points, points->dim, 1);
    int doublings = 0;
    bool ok = true, done = false;
    while (!done && (ok = draw_batch(pool, &proposal, (size_t)(2 * wanted) << doublings, err))) {
        const double threshold = next_threshold(points, wanted);
        points_weigh(points, INTEGRAND_POSTERIOR);
        Points live = points_above(points, points->log_like, threshold);
        if (live.n < wanted / 2) { /* a plateau */
            done = live.n == 0 && threshold > -INFINITY && doublings == PLATEAU_DOUBLINGS;
            doublings += doublings < PLATEAU_DOUBLINGS;
        } else if (weight_totals(live.weight, live.n).sum < LIVE_SHARE) {
            done = true;
        } else {
            forget_negligible(points, threshold);
            points_weigh(&live, INTEGRAND_PRIOR);
            proposal_free(&proposal);
            proposal = proposal_fit(&live, &pool->rng);
            wanted = live_count(live_points, points->dim, proposal.count);
            doublings = 0;
        }
        points_free(&live);
    }
    proposal_free(&proposal);
    return ok;
}
