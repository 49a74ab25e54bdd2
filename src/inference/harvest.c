/* Independent samples by rejection. A draw of weight w is accepted if w / u is above a bound, for uniform u.
 * That is exact where the bound is above every weight, so draws go on until the bound that accepts enough of
 * them leaves next to no posterior mass above it. If that looks dear, the draws go to fit a better proposal.
 */
#include "pool.h"

#include "dawn21/base/memory.h"

#include <math.h>

/* The posterior mass that may lie above the bound: the samples' distance in total variation. */

static const double MASS_ABOVE_BOUND = 1e-3;
/* However few samples are asked for, the tails are probed and the evidence is measured with this many. */
static const double LEAST_EFFECTIVE_DRAWS = 500;
/* Part of the proposal is a wider copy, for what the fit has missed. */
static const double WIDE_SHARE = 0.1;
static const double WIDE_STRETCH = 1.7;
/* A proposal is kept while it promises to finish within this many times its trial. */
static const double PATIENCE = 6;

static Proposal fit_posterior(Pool *pool) {
    points_weigh(&pool->points, INTEGRAND_POSTERIOR);
    Proposal fit = proposal_fit(&pool->points, &pool->rng), proposal = {.dim = fit.dim};
    proposal_add_all(&proposal, &fit, 1 - WIDE_SHARE);
    for (size_t k = 0; k < fit.count; k++)
        proposal_add(&proposal, &fit.components[k], WIDE_SHARE, WIDE_STRETCH);
    proposal_free(&fit);
    return proposal;
}

/* Solves sum of max(w - bound, 0) = MASS_ABOVE_BOUND by Newton's method, which rises to the root. */
static double lowest_bound(const Points *draws) {
    for (double bound = 0;;) {
        double mass = 0, count = 0;
        for (size_t i = 0; i < draws->n; i++) {
            mass += draws->weight[i] > bound ? draws->weight[i] : 0;
            count += draws->weight[i] > bound;
        }
        const double next = (mass - MASS_ABOVE_BOUND) / count;
        if (!(next > bound)) return bound;
        bound = next;
    }
}

/* How many times the draws so far are needed. The margin makes it all but sure that enough are accepted. */
static double shortfall(const Points *draws, size_t samples) {
    const double accepted = (1 - MASS_ABOVE_BOUND) / lowest_bound(draws);
    return fmax((double)samples / accepted,
                LEAST_EFFECTIVE_DRAWS / weight_totals(draws->weight, draws->n).effective);
}

typedef struct {
    Proposal proposal;
    Points draws;
    double attempts; /* with those that fell outside the box */
    double needed;   /* the latest estimate of how many draws it takes */
} Round;

static bool draw_more(Pool *pool, Round *round, size_t n, Error *err) {
    Points batch = proposal_draw(&round->proposal, n, &pool->rng, &round->attempts);
    const bool ok = target_evaluate(&pool->target, &batch, err);
    if (ok) {
        proposal_count_draws(&round->proposal, 1, &batch);
        points_append(&round->draws, &batch);
    }
    points_free(&batch);
    return ok;
}

/* Draws until there are enough, or until that is out of reach. */
static bool play_round(Pool *pool, Round *round, size_t trial, size_t samples, Error *err) {
    const double affordable = fmin(PATIENCE * (double)trial, (double)target_evaluations_left(&pool->target));
    Points *draws = &round->draws;
    for (size_t n = trial;;) {
        if (!draw_more(pool, round, n, err)) return false;
        const double count = (double)draws->n;
        const bool any = points_weigh(draws, INTEGRAND_POSTERIOR) > -INFINITY;
        round->needed = any ? count * shortfall(draws, samples) : INFINITY;
        if (round->needed <= count || round->needed > affordable) return true;
        n = (size_t)ceil(fmin(fmin(1.02 * round->needed, affordable) - count, count));
    }
}

/* Takes the bound that accepts exactly the number wanted (priority sampling; Duffield et al. 2007). */
static void accept_samples(Pool *pool, Round *round, size_t samples, Posterior *posterior) {
    Points *draws = &round->draws;
    posterior->log_evidence = points_weigh(draws, INTEGRAND_POSTERIOR) - log(round->attempts);
    posterior->effective_draws = weight_totals(draws->weight, draws->n).effective;
    posterior->log_evidence_error = sqrt(1 / posterior->effective_draws - 1 / round->attempts);
    for (size_t i = 0; i < draws->n; i++) draws->weight[i] /= rng_uniform(&pool->rng);
    const double bound = kth_largest(draws->weight, draws->n, samples - 1);
    posterior->samples = NEW(double, samples * draws->dim);
    posterior->log_density = NEW(double, samples);
    const double log_volume = target_log_volume(&pool->target);
    for (size_t i = 0; i < draws->n && posterior->n < samples; i++) {
        if (draws->weight[i] < bound) continue;
        target_theta(&pool->target, draws, i, posterior->samples + posterior->n * draws->dim);
        posterior->log_density[posterior->n++] = draws->log_like[i] + draws->log_prior[i] - log_volume;
    }
}

bool harvest(Pool *pool, size_t samples, Posterior *posterior, Error *err) {
    size_t trial = (size_t)fmax(LEAST_EFFECTIVE_DRAWS, (double)pool->target.evaluations / 8);
    double needed = INFINITY;
    for (; trial <= target_evaluations_left(&pool->target); trial *= 2) {
        Round round = {.proposal = fit_posterior(pool), .draws.dim = pool->points.dim};
        const bool ok = play_round(pool, &round, trial, samples, err);
        const bool enough = ok && round.needed <= (double)round.draws.n;
        needed = round.needed;
        if (enough)
            accept_samples(pool, &round, samples, posterior);
        else if (ok)
            pool_add(pool, &round.proposal, round.attempts, &round.draws);
        points_free(&round.draws);
        proposal_free(&round.proposal);
        if (enough || !ok) return ok;
    }
    return FAIL(err, ERROR_FAILED,
                "the posterior is too thin, curved or broken to give %zu independent samples: %zu "
                "evaluations were made, and about %.2g more are needed",
                samples, pool->target.evaluations, needed);
}
