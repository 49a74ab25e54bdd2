#include "proposal.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/vector_math.h"
#include "dawn21/inference/sampler.h"

#include <string.h>

/* Even, and growing with the dimension so that a Gaussian target accepts about 3 draws in 4. */
static size_t degrees_of_freedom(size_t dim) {
    return 2 * (dim / 2 + 2);
}

Component component_create(size_t dim) {
    double *values = NEW(double, dim *(dim + 1));
    return (Component){.mean = values, .factor = values + dim};
}

void component_free(Component *component) {
    free(component->mean);
}

void proposal_free(Proposal *proposal) {
    for (size_t k = 0; k < proposal->count; k++) component_free(&proposal->components[k]);
    free(proposal->components);
    *proposal = (Proposal){.dim = proposal->dim};
}

void proposal_add(Proposal *proposal, const Component *component, double share, double stretch) {
    const size_t dim = proposal->dim, count = proposal->count++;
    if ((count & (count - 1)) == 0) { /* full at every power of two */
        Component *grown = NEW(Component, 2 * count + 1);
        for (size_t k = 0; k < count; k++) grown[k] = proposal->components[k];
        free(proposal->components);
        proposal->components = grown;
    }
    Component copy = component_create(dim);
    copy.weight = share * component->weight;
    copy.chart = component->chart;
    copy.log_width = component->log_width + (double)dim * log(stretch);
    memcpy(copy.mean, component->mean, dim * sizeof(double));
    for (size_t i = 0; i < dim * dim; i++) copy.factor[i] = stretch * component->factor[i];
    proposal->components[count] = copy;
}

void proposal_add_all(Proposal *proposal, const Proposal *other, double share) {
    for (size_t k = 0; k < other->count; k++) proposal_add(proposal, &other->components[k], share, 1);
}

/* mean + factor x normal / sqrt(chi^2 / nu) */
static void component_draw(const Component *component, Rng *rng, Points *points) {
    const size_t dim = points->dim, nu = degrees_of_freedom(dim);
    double product = 1, normal[SAMPLER_MAX_PARAMETERS], x[SAMPLER_MAX_PARAMETERS];
    for (size_t j = 0; j < nu / 2; j++) product *= rng_uniform(rng);
    const double scale = sqrt((double)nu / (-2 * log(product)));
    for (size_t a = 0; a < dim; a++) {
        normal[a] = scale * rng_normal(rng);
        x[a] = component->mean[a];
        for (size_t b = 0; b <= a; b++) x[a] += component->factor[a * dim + b] * normal[b];
    }
    points_add(points, component->chart, x);
}

Points proposal_draw(const Proposal *proposal, size_t n, Rng *rng, double *attempts) {
    Points points = {.dim = proposal->dim};
    for (; points.n < n; ++*attempts) {
        double left = rng_uniform(rng);
        size_t k = 0;
        while (k + 1 < proposal->count && (left -= proposal->components[k].weight) > 0) k++;
        component_draw(&proposal->components[k], rng, &points);
    }
    return points;
}

/* For one block of points: |factor^-1 (x - mean)|^2 by forward substitution, and the log of |dx / du|. */
static void block_distances(const Component *component, const Points *points, size_t first,
                            double *restrict squared, double *restrict log_jacobian) {
    const size_t dim = points->dim;
    double white[SAMPLER_MAX_PARAMETERS][POINTS_BLOCK];
    for (int i = 0; i < POINTS_BLOCK; i++) squared[i] = log_jacobian[i] = 0;
    for (size_t a = 0; a < dim; a++) {
        const double *x = points_axis(points, component->chart, a) + first,
                     *row = component->factor + a * dim;
        double rest[POINTS_BLOCK];
        for (int i = 0; i < POINTS_BLOCK; i++) rest[i] = x[i] - component->mean[a];
        for (size_t b = 0; b < a; b++) {
#pragma omp simd
            for (int i = 0; i < POINTS_BLOCK; i++) rest[i] -= row[b] * white[b][i];
        }
        const double inverse = 1 / row[a], in_z = chart_uses_z(component->chart, a) ? 0.5 : 0;
#pragma omp simd
        for (int i = 0; i < POINTS_BLOCK; i++) {
            white[a][i] = rest[i] * inverse;
            squared[i] += white[a][i] * white[a][i];
            log_jacobian[i] += in_z * (x[i] * x[i] + log(2 * M_PI));
        }
    }
}

/* log Gamma((nu + dim) / 2) - log Gamma(nu / 2) - (dim / 2) log(nu pi) */
static double log_normalisation(double dim, double nu) {
    return log(tgamma((nu + dim) / 2) / tgamma(nu / 2)) - dim / 2 * log(nu * M_PI);
}

void component_log_density(const Component *component, const Points *points, double *log_density) {
    const double dim = (double)points->dim, nu = (double)degrees_of_freedom(points->dim);
    const double log_peak = log(component->weight) - component->log_width + log_normalisation(dim, nu);
    for (size_t first = 0; first < points->n; first += POINTS_BLOCK) {
        double squared[POINTS_BLOCK], log_jacobian[POINTS_BLOCK];
        block_distances(component, points, first, squared, log_jacobian);
#pragma omp simd
        for (int i = 0; i < POINTS_BLOCK; i++)
            log_density[first + i] =
                log_peak + log_jacobian[i] - (nu + dim) / 2 * log(1 + squared[i] * (1 / nu));
    }
}

/* A log-sum-exp with a running peak, which takes one exponential per term. */
void proposal_count_draws(const Proposal *proposal, double draws, Points *points) {
    const size_t n = points->n;
    const double log_draws = log(draws);
    double *term = NEW(double, 2 * points->capacity), *sum = term + points->capacity;
    double *peak = points->log_drawn;
    for (size_t i = 0; i < n; i++) sum[i] = 1;
    for (size_t k = 0; k < proposal->count; k++) {
        component_log_density(&proposal->components[k], points, term);
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const double value = term[i] + log_draws, gap = fabs(value - peak[i]);
            const double ratio = exp(gap < 100 ? -gap : -100);
            sum[i] = value > peak[i] ? sum[i] * ratio + 1 : sum[i] + ratio;
            peak[i] = value > peak[i] ? value : peak[i];
        }
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++) peak[i] += log(sum[i]);
    free(term);
}
