#include "../unit.h"

#include "dawn21/base/memory.h"
#include "dawn21/prior/chain.h"

#include <string.h>

static const Name NAMES[] = {"a", "flat", "b", "held"};
static const double CORRELATION = 0.8, HELD = 1, BANDWIDTH = 0.3;

/* Unit normals a, b and held, of which a and held are correlated. */
static Chain normal_chain(size_t rows) {
    Chain chain = chain_create(rows, 3);
    memcpy(chain.names, NAMES, sizeof(Name));
    memcpy(chain.names + 1, NAMES + 2, 2 * sizeof(Name));
    Rng rng = rng_stream(1, "chain", 0);
    for (size_t i = 0; i < rows; i++) {
        double *row = chain.values + 3 * i;
        row[1] = rng_normal(&rng), row[2] = rng_normal(&rng);
        row[0] = CORRELATION * row[2] + sqrt(1 - CORRELATION * CORRELATION) * rng_normal(&rng);
        chain.weights[i] = 1;
    }
    return chain;
}

static Prior *conditioned(const Chain *chain, const double *low, const double *high) {
    Prior *box = prior_flat(3, NAMES, low, high);
    Error err;
    Prior *prior = chain_prior(chain, box, (double[]){0, 0, HELD}, BANDWIDTH, &err);
    assert_ok(prior, err);
    prior_free(box);
    return prior;
}

/* Smoothing adds h^2 to each variance of a Gaussian, and its conditional is a Gaussian again. */
TEST(the_density_is_the_conditional_of_the_smoothed_chain) {
    Chain chain = normal_chain(200000);
    Prior *prior = conditioned(&chain, (double[]){-9, 2, -9}, (double[]){9, 6, 9});
    const double smoothed = 1 + BANDWIDTH * BANDWIDTH, mean = CORRELATION / smoothed * HELD;
    const double variance = smoothed - CORRELATION * CORRELATION / smoothed;
    Rng rng = rng_stream(1, "points", 0);
    for (int i = 0; i < 50; i++) {
        const double theta[] = {mean + 2 * rng_uniform(&rng) - 1, 3, 2 * rng_uniform(&rng) - 1};
        const double exponent = pow(theta[0] - mean, 2) / variance + theta[2] * theta[2] / smoothed;
        double log_density;
        prior_log_density(prior, theta, 1, &log_density);
        assert_near(log_density, -exponent / 2 - log(4 * 2 * M_PI * sqrt(variance * smoothed)), 0.06);
    }
    prior_free(prior);
    chain_free(&chain);
}

TEST(draws_follow_the_density_where_bounds_cut_it) {
    enum { SIDE = 60, DRAWS = 40000 };
    const double low[] = {1, 2, -2}, high[] = {3, 6, -0.5};
    Chain chain = normal_chain(5000);
    Prior *prior = conditioned(&chain, low, high);
    double total = 0, mean[3] = {0}, drawn[3] = {0}, log_density;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            const double theta[] = {1 + 2 * (i + 0.5) / SIDE, 4, -2 + 1.5 * (j + 0.5) / SIDE};
            prior_log_density(prior, theta, 1, &log_density);
            const double mass = exp(log_density) * 2 * 4 * 1.5 / (SIDE * SIDE);
            total += mass;
            for (int p = 0; p < 3; p++) mean[p] += mass * theta[p];
        }
    assert_near(total, 1, 1e-3);
    Rng rng = rng_stream(1, "draws", 0);
    for (int i = 0; i < DRAWS; i++) {
        double theta[3];
        prior_draw(prior, &rng, theta);
        assert_true(prior_contains(prior, theta));
        for (int p = 0; p < 3; p++) drawn[p] += theta[p] / DRAWS;
    }
    for (int p = 0; p < 3; p++) assert_near(drawn[p], mean[p], 0.006 * (high[p] - low[p]));
    prior_log_density(prior, (double[]){0.99, 4, -1}, 1, &log_density);
    assert_true(log_density == -INFINITY);
    prior_free(prior);
    chain_free(&chain);
}

RUN_TESTS(cmocka_unit_test(the_density_is_the_conditional_of_the_smoothed_chain),
          cmocka_unit_test(draws_follow_the_density_where_bounds_cut_it))
