#include "model_parts.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/vector_math.h"
#include "unbounded.h"

#include <string.h>

enum { THETAS_AT_ONCE = 4 * TILE };

void assign_columns(EstimatorShape *shape, const Survey *survey, Method method) {
    const size_t n_theta = survey->columns.n_theta, n_data = survey->of_data.n_kept;
    shape->n_theta = method == METHOD_POSTERIOR ? n_data : n_theta;
    shape->n_data = method == METHOD_POSTERIOR ? n_theta : n_data;
}

Model *model_create(const Survey *survey, Method method, EstimatorShape shape, size_t n_members) {
    Model *model = NEW(Model, 1);
    *model = (Model){.survey = survey,
                     .method = method,
                     .shape = shape,
                     .estimator = estimator_create(shape),
                     .n_members = n_members};
    model->n_weights = estimator_weight_count(model->estimator);
    model->weights = NEW(float, model->n_weights *n_members);
    model->member_losses = NEW(double, n_members);
    if (has_fixed_covariance(shape.kind))
        model->covariance = NEW(double, survey->columns.n_data * survey->columns.n_data);
    /* A single Gaussian is Gaussian in the data themselves. The others are free to take any shape anyway. */
    for (size_t i = 0; method == METHOD_LIKELIHOOD && shape.kind < ESTIMATOR_MIXTURE && i < shape.n_data;
         i++) {
        const Stretch stretch = transform_stretch(&survey->of_data, i);
        if (stretch.rate == 0) continue;
        if (!model->stretch) model->stretch = NEW(Stretch, shape.n_data);
        model->stretch[i] = stretch;
    }
    return model;
}

void model_free(Model *model) {
    if (!model) return;
    survey_free(model->own_survey);
    estimator_free(model->estimator);
    free(model->stretch);
    free(model->covariance);
    free(model->weights);
    free(model->member_losses);
    free(model->history);
    free(model);
}

bool model_arm(Model *model) {
    estimator_stretch(model->estimator, model->stretch);
    if (!model->covariance) return true;
    const DataTransform *transform = &model->survey->of_data;
    const size_t n = transform->n_kept;
    double *of_y = NEW(double, n *n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            of_y[i * n + j] =
                model->covariance[transform->kept[i] * transform->n_columns + transform->kept[j]] /
                (transform_stretched_unit(transform, i) * transform_stretched_unit(transform, j));
    const bool ok = estimator_fix_covariance(model->estimator, of_y);
    free(of_y);
    return ok;
}

Method model_method(const Model *model) {
    return model->method;
}

bool model_is_aimed(const Model *model) {
    return model->survey->n_aimed > 0;
}

const SourceColumns *model_columns(const Model *model) {
    return &model->survey->columns;
}

const Prior *model_prior(const Model *model) {
    return model->survey->prior;
}

uint64_t model_fingerprint(const Model *model) {
    uint64_t hash = survey_fingerprint(model->survey), bits;
    for (size_t member = 0; member < model->n_members; member++) {
        memcpy(&bits, &model->member_losses[member], sizeof bits); /* which depends on every weight */
        hash = seed_derive(hash, estimator_name(model->shape.kind), bits);
    }
    return hash;
}

static double member_share(const Model *model, size_t member) {
    double total = 0;
    for (size_t other = 0; other < model->n_members; other++)
        total += exp(model->member_losses[member] - model->member_losses[other]);
    return 1 / total;
}

/* Adds one member's densities to those of the members before it. A NaN, from overflow, is no density. */
static void add_member(const Model *model, size_t member, const float *own, size_t n, float *log_q) {
    const double share = member_share(model, member);
    const float log_share = log(share);
    if (model->method == METHOD_RATIO) {
        for (size_t i = 0; i < n; i++)
            log_q[i] = isfinite(own[i]) ? (member == 0 ? 0 : log_q[i]) + share * own[i] : -INFINITY;
        return;
    }
    if (member == 0) {
        for (size_t i = 0; i < n; i++) log_q[i] = own[i] < INFINITY ? own[i] + log_share : -INFINITY;
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        log_q[i] = own[i] > -INFINITY ? log_add(log_q[i], own[i] + log_share) : log_q[i];
}

void model_judge(Model *model, Batch batch, float *log_q, float *chi_square) {
    float *own = NEW(float, 2 * batch.n), *own_chi_square = own + batch.n;
    memset(chi_square, 0, batch.n * sizeof *chi_square);
    for (size_t member = 0; member < model->n_members; member++) {
        estimator_log_prob(model->estimator, member_weights(model, member), batch, own, own_chi_square);
        add_member(model, member, own, batch.n, log_q);
        for (size_t i = 0; i < batch.n; i++) chi_square[i] += own_chi_square[i] / model->n_members;
    }
    free(own);
}

/* Released with free(). log_jacobian[n] may be NULL. */
static float *transformed(const DataTransform *transform, const double *rows, size_t n,
                          double *log_jacobian) {
    float *u = NEW(float, n * transform->n_kept);
    for (size_t i = 0; i < n; i++) {
        const double log_slope =
            transform_apply(transform, rows + i * transform->n_columns, u + i * transform->n_kept);
        if (log_jacobian) log_jacobian[i] = isfinite(log_slope) ? log_slope : -INFINITY;
    }
    return u;
}

/* The ensemble's log q[n_given][n_values] of transformed rows. Released with free(). */
static float *ensemble_grid(Model *model, const float *given, size_t n_given, const float *values,
                            size_t n_values) {
    const size_t n = n_given * n_values;
    float *total = NEW(float, 2 * n), *own = total + n;
    for (size_t member = 0; member < model->n_members; member++) {
        estimator_log_prob_grid(model->estimator, member_weights(model, member), given, n_given, values,
                                n_values, own);
        add_member(model, member, own, n, total);
    }
    return total;
}

/* Both fill log_q[n_thetas][n_observations], given the transformed observations u. */
static void evaluate_given_theta(Model *model, const double *thetas, size_t n_thetas, const float *u,
                                 size_t n_observations, double *log_q) {
    float *points = transformed(&model->survey->of_theta, thetas, n_thetas, NULL);
    float *grid = ensemble_grid(model, points, n_thetas, u, n_observations);
    for (size_t i = 0; i < n_thetas * n_observations; i++) log_q[i] = grid[i];
    free(points);
    free(grid);
}

static void evaluate_given_data(Model *model, const double *thetas, size_t n_thetas, const float *u,
                                size_t n_observations, double *log_q) {
    const size_t size = model->survey->columns.n_theta;
    const Unbounded map = unbounded_of(model->survey);
    float *points = NEW(float, n_thetas *size);
    double log_prior[THETAS_AT_ONCE]; /* of the points */
    prior_log_density(model->survey->prior, thetas, n_thetas, log_prior);
    for (size_t t = 0; t < n_thetas; t++)
        log_prior[t] -= unbounded_apply(&map, thetas + t * size, points + t * size);
    float *grid = ensemble_grid(model, u, n_observations, points, n_thetas);
    for (size_t t = 0; t < n_thetas; t++)
        for (size_t o = 0; o < n_observations; o++)
            log_q[t * n_observations + o] =
                isfinite(log_prior[t]) ? grid[o * n_thetas + t] - log_prior[t] : -INFINITY;
    free(points);
    free(grid);
}

void model_log_likelihood(Model *model, const double *thetas, size_t n_thetas, const double *data,
                          size_t n_observations, double *log_q) {
    double *log_jacobian = NEW(double, n_observations);
    float *u = transformed(&model->survey->of_data, data, n_observations, log_jacobian);
    for (size_t first = 0; first < n_thetas; first += THETAS_AT_ONCE) {
        const size_t n = n_thetas - first < THETAS_AT_ONCE ? n_thetas - first : THETAS_AT_ONCE;
        (model->method == METHOD_POSTERIOR ? evaluate_given_data : evaluate_given_theta)(
            model, thetas + first * model->survey->columns.n_theta, n, u, n_observations,
            log_q + first * n_observations);
    }
    for (size_t t = 0; model->method == METHOD_LIKELIHOOD && t < n_thetas; t++)
        for (size_t o = 0; o < n_observations; o++) log_q[t * n_observations + o] += log_jacobian[o];
    free(log_jacobian);
    free(u);
}

/* Draws from one member, for the rows that chose it. */
static void sample_member(Model *model, size_t member, const size_t *choices, const float *given,
                          size_t stride, size_t n, Rng *rng, float *values) {
    const size_t n_given = model->shape.n_theta, n_values = model->shape.n_data;
    float *own_given = NEW(float, n *n_given), *own_values = NEW(float, n *n_values);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (choices[i] == member)
            memcpy(own_given + count++ * n_given, given + i * stride, n_given * sizeof *given);
    estimator_sample(model->estimator, member_weights(model, member), own_given, count, rng, own_values);
    count = 0;
    for (size_t i = 0; i < n; i++)
        if (choices[i] == member)
            memcpy(values + i * n_values, own_values + count++ * n_values, n_values * sizeof *values);
    free(own_given);
    free(own_values);
}

/* A transformed draw for each of n rows, `stride` apart. Released with free(). */
static float *ensemble_sample(Model *model, const float *given, size_t stride, size_t n, Rng *rng) {
    enum { AT_ONCE = 16 * TILE };
    float *values = NEW(float, n * model->shape.n_data);
    for (size_t first = 0; first < n; first += AT_ONCE) {
        const size_t count = n - first < AT_ONCE ? n - first : AT_ONCE;
        size_t choices[AT_ONCE] = {0};
        for (size_t i = 0; i < count; i++) {
            double left = rng_uniform(rng);
            while (choices[i] + 1 < model->n_members && (left -= member_share(model, choices[i])) > 0)
                choices[i]++;
        }
        for (size_t member = 0; member < model->n_members; member++)
            sample_member(model, member, choices, given + first * stride, stride, count, rng,
                          values + first * model->shape.n_data);
    }
    return values;
}

void model_sample(Model *model, const double *thetas, size_t n, Rng *rng, double *data) {
    const DataTransform *of_data = &model->survey->of_data;
    float *points = transformed(&model->survey->of_theta, thetas, n, NULL);
    float *u = ensemble_sample(model, points, model->shape.n_theta, n, rng);
    for (size_t i = 0; i < n; i++)
        transform_invert(of_data, u + i * of_data->n_kept, data + i * of_data->n_columns);
    free(points);
    free(u);
}

void model_sample_posterior(Model *model, const double *observation, size_t n, Rng *rng, double *thetas) {
    const size_t size = model->survey->columns.n_theta;
    const Unbounded map = unbounded_of(model->survey);
    float *u = transformed(&model->survey->of_data, observation, 1, NULL);
    float *points = ensemble_sample(model, u, 0, n, rng);
    for (size_t i = 0; i < n; i++) unbounded_invert(&map, points + i * size, thetas + i * size);
    free(u);
    free(points);
}

/* The first column that lies outside the table's range by more than half of that range, or -1. */
static int column_out_of_range(const Survey *survey, const double *observation) {
    const DataTransform *transform = &survey->of_data;
    const double *low = survey->low + survey->columns.n_theta, *high = survey->high + survey->columns.n_theta;
    for (size_t j = 0; j < transform->n_columns; j++) {
        const double slack = 1e-4 * fabs(transform->columns[j].centre); /* for a constant that was rounded */
        if (transform->columns[j].spread == 0 &&
            (observation[j] < low[j] - slack || observation[j] > high[j] + slack))
            return j;
    }
    float *u = transformed(transform, observation, 1, NULL);
    float *from = transformed(transform, low, 1, NULL), *to = transformed(transform, high, 1, NULL);
    size_t i = 0;
    while (i < transform->n_kept && fabsf(u[i] - (from[i] + to[i]) / 2) <= to[i] - from[i]) i++;
    free(u);
    free(from);
    free(to);
    return i < transform->n_kept ? (int)transform->kept[i] : -1;
}

bool model_finds_unfamiliar(Model *model, const double *observation, const double *best_theta,
                            char reason[MODEL_REASON_SIZE]) {
    const Survey *survey = model->survey;
    const int j = column_out_of_range(survey, observation);
    if (j >= 0) {
        snprintf(reason, MODEL_REASON_SIZE, "%s is %.4g, but ran from %.4g to %.4g in training",
                 survey->columns.data_names[j], observation[j], survey->low[survey->columns.n_theta + j],
                 survey->high[survey->columns.n_theta + j]);
        return true;
    }
    if (model->method != METHOD_LIKELIHOOD) return false;
    float *point = transformed(&survey->of_theta, best_theta, 1, NULL);
    float *u = transformed(&survey->of_data, observation, 1, NULL);
    float log_q, chi_square;
    model_judge(model, (Batch){1, point, u}, &log_q, &chi_square);
    free(point);
    free(u);
    snprintf(reason, MODEL_REASON_SIZE,
             "its best fit has a chi-square of %.4g, and simulations stay below %.4g", chi_square,
             model->chi_square_limit);
    return !(chi_square <= model->chi_square_limit);
}
