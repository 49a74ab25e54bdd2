#include "pool.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool sampler_accepts(const Prior *prior, Error *err) {
    return prior->size <= SAMPLER_MAX_PARAMETERS ||
           FAIL(err, ERROR_INPUT, "the sampler takes at most %d parameters, not %zu", SAMPLER_MAX_PARAMETERS,
                prior->size);
}

double sampler_usual_evaluations(SamplerPlan plan) {
    return 25.0 * plan.live_points + 2.0 * plan.samples;
}

bool sample_posterior(const Prior *prior, Likelihood likelihood, SamplerPlan plan, Posterior *posterior,
                      Error *err) {
    *posterior = (Posterior){.n_theta = prior->size};
    if (!sampler_accepts(prior, err)) return false;
    Pool pool = {
        .target = {prior, likelihood, .max_evaluations = plan.max_evaluations, .best_log_like = -INFINITY},
        .rng = rng_stream(plan.seed, "sampler", 0),
        .points.dim = prior->size};
    const bool ok = descend(&pool, plan.live_points, err) && harvest(&pool, plan, posterior, err);
    posterior->evaluations = pool.target.evaluations;
    memcpy(posterior->best, pool.target.best, sizeof posterior->best);
    pool_free(&pool);
    return ok;
}

void posterior_free(Posterior *posterior) {
    free(posterior->samples);
    free(posterior->log_density);
    posterior->samples = posterior->log_density = NULL;
}

ThetaText theta_text(const Prior *prior, const double *theta) {
    ThetaText list = {""};
    for (size_t a = 0, length = 0; a < prior->size && length < sizeof list.text; a++)
        length += snprintf(list.text + length, sizeof list.text - length, "%s%s = %.6g", a ? ", " : "",
                           prior->names[a], theta[a]);
    return list;
}
