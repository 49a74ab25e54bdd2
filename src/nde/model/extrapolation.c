/* Whether a posterior lies where a Model's training set has no row. */
#include "model_parts.h"

#include "dawn21/base/memory.h"

#include <gsl/gsl_sort_double.h>

/* Of the samples, at most. Under the model's own prior, an observation from the edge of the training set is
 * honest use, and a tail of its posterior reaches beyond that edge. */
static double share_allowed(bool own_prior) {
    return own_prior ? 0.5 : 0.05;
}

/* Whether, of so many draws from the prior, `wanted` have a density at or below this. It usually ends early.
 */
static bool prior_reaches(const Prior *prior, double log_density, size_t draws, size_t wanted) {
    Rng rng = rng_stream(0, "reach of the prior", 0);
    double theta[THETA_MAX], own;
    for (size_t i = 0; i < draws && wanted > 0; i++) {
        prior_draw(prior, &rng, theta);
        prior_log_density(prior, theta, 1, &own);
        wanted -= own <= log_density;
    }
    return wanted == 0;
}

/* The rows were drawn from the model's prior, so they thin out with its density. They end at the contour of
 * that density outside which one row is expected. A posterior under that same prior passes the contour about
 * once in as many observations as there are rows, so it is allowed further out. */
static bool is_beyond_contour(const TableStats *stats, const double *samples, size_t n, bool own_prior,
                              char reason[MODEL_REASON_SIZE]) {
    enum { DRAWS_OUTSIDE = 8, ROWS_MAX = 100000 };
    const double share = share_allowed(own_prior), rows_outside = own_prior ? 0.25 : 1;
    const size_t rows = table_stats_count(stats, ROLE_TRAINING);
    double *log_density = NEW(n, double);
    prior_log_density(stats->prior, samples, n, log_density);
    gsl_sort(log_density, 1, n);
    const double contour = log_density[(size_t)(share * n)];
    free(log_density);
    snprintf(reason, MODEL_REASON_SIZE,
             "over %.0f%% of the samples lie beyond the region that its %zu training simulations fill",
             100 * share, rows);
    return !prior_reaches(stats->prior, contour, fmin(rows, ROWS_MAX) * DRAWS_OUTSIDE / rows_outside,
                          DRAWS_OUTSIDE);
}

/* The squared distance to the nearest of rows[n][size] that is not the point itself. The search ends at any
 * that is under `enough`. */
static double nearest_row(const float *rows, size_t n, size_t size, const float *point, double enough) {
    double least = INFINITY;
    for (size_t i = 0; i < n && least >= enough; i++) {
        double sum = 0;
        for (size_t j = 0; j < size; j++)
            sum += (rows[i * size + j] - point[j]) * (rows[i * size + j] - point[j]);
        if (sum > 0) least = fmin(least, sum);
    }
    return least;
}

/* That distance for the given quantile of points[n_points][size]. */
static double distance_quantile(const float *rows, size_t n, size_t size, const float *points,
                                size_t n_points, double level, double enough) {
    double *squares = NEW(n_points, double);
    for (size_t i = 0; i < n_points; i++) squares[i] = nearest_row(rows, n, size, points + i * size, enough);
    gsl_sort(squares, 1, n_points);
    const double distance = sqrt(squares[(size_t)(level * n_points)]);
    free(squares);
    return distance;
}

/* For a table with no known prior. Distances are in standard deviations of the rows. A sample is far if its
 * nearest row is more than one away, which allows for a coarse grid, and well beyond the spacing of the
 * loneliest rows. That spacing varies less in more dimensions. */
static bool is_far_from_rows(const TableStats *stats, const double *samples, size_t n, double share,
                             char reason[MODEL_REASON_SIZE]) {
    enum { SAMPLES_MAX = 256 };
    const size_t size = stats->columns.n_theta, n_rows = stats->n_sampled, n_points = fmin(n, SAMPLES_MAX);
    float *rows = scaler_rows(&stats->of_theta, stats->sampled_theta, n_rows, NULL);
    float *points = scaler_rows(&stats->of_theta, samples, n_points, NULL);
    const double distance = distance_quantile(rows, n_rows, size, points, n_points, 1 - share, 1);
    const bool far =
        distance > 1 &&
        distance > (1 + 1 / sqrt(size)) * distance_quantile(rows, n_rows, size, rows, n_rows, 0.995, 0);
    free(rows);
    free(points);
    snprintf(reason, MODEL_REASON_SIZE,
             "%.0f%% of the samples are %.2g standard deviations or more from the nearest simulation",
             100 * share, distance);
    return far;
}

bool model_extrapolates(const Model *model, const double *samples, size_t n, bool own_prior,
                        char reason[MODEL_REASON_SIZE]) {
    const TableStats *stats = model->stats;
    if (stats->n_sampled) return is_far_from_rows(stats, samples, n, share_allowed(own_prior), reason);
    return !prior_is_flat(stats->prior) && is_beyond_contour(stats, samples, n, own_prior, reason);
}
