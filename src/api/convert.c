/* From the host's arrays to the library's inputs, and from its tables and posteriors to data. */
#include "data.h"

#include "dawn21/base/memory.h"

#include <float.h>
#include <math.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

static bool check_distinct(const Name *names, size_t count, Error *err) {
    Name *sorted = memcpy(NEW(count, Name), names, count * sizeof(Name));
    qsort(sorted, count, sizeof(Name), compare_names);
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        ok = strcmp(sorted[i - 1], sorted[i]) != 0 ||
             FAIL(err, ERROR_INPUT, "the name '%s' is given twice", sorted[i]);
    free(sorted);
    return ok;
}

Name *names_from(const char *const *given, size_t count, const char *prefix, Error *err) {
    Name *names = NEW(count, Name);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        if (!given)
            snprintf(names[i], sizeof(Name), "%s_%zu", prefix, i + 1);
        else if (!*given[i] || snprintf(names[i], sizeof(Name), "%s", given[i]) >= NAME_SIZE)
            ok = FAIL(err, ERROR_INPUT, "the name '%.100s' must have 1 to %d bytes", given[i], NAME_SIZE - 1);
    if (ok && check_distinct(names, count, err)) return names;
    free(names);
    return NULL;
}

Prior *prior_from(const dawn21_parameters *parameters, Error *err) {
    const size_t count = parameters->count;
    if (count < 1 || count > THETA_MAX) {
        error_set(err, ERROR_INPUT, "the bounds are of %zu parameters, and not of 1 to %d", count, THETA_MAX);
        return NULL;
    }
    Name *names = names_from(parameters->names, count, "theta", err);
    double low[THETA_MAX], high[THETA_MAX];
    bool ok = names;
    for (size_t j = 0; ok && j < count; j++) {
        low[j] = parameters->bounds[2 * j];
        high[j] = parameters->bounds[2 * j + 1];
        ok = (low[j] < high[j] && isfinite(high[j] - low[j])) ||
             FAIL(err, ERROR_INPUT, "the bounds of %s are %g and %g, but must be finite and in rising order",
                  names[j], low[j], high[j]);
    }
    Prior *prior = ok ? prior_flat(count, names, low, high) : NULL;
    free(names);
    return prior;
}

dawn21_status dawn21_from_path(dawn21_job *job, const char *path, dawn21_data **data) {
    RETURN_STATUS(job, data_give(data_at_path(path), true, data));
}

static bool copy_table(dawn21_data *data, const char *name, const dawn21_table *table, Error *err) {
    if (!table->rows || !table->columns) return FAIL(err, ERROR_INPUT, "%s: is empty", name);
    Name *names = table->names ? names_from(table->names, table->columns, "", err) : NULL;
    if (table->names && !names) return FAIL_IN(err, "%s", name);
    data->table = table_from_values(name, names, table->values, table->rows, table->columns);
    free(names);
    return true;
}

static bool from_table(const char *name, const dawn21_table *table, dawn21_data **result, Error *err) {
    dawn21_data *data = NEW(1, dawn21_data);
    return data_give(data, copy_table(data, name, table, err), result);
}

dawn21_status dawn21_from_table(dawn21_job *job, const char *name, const dawn21_table *table,
                                dawn21_data **data) {
    RETURN_STATUS(job, from_table(name, table, data, &job->error));
}

static bool borrow(dawn21_data *data, const char *name, const char *unit, ValueType type, Shape shape,
                   const void *values, Error *err) {
    datafile_lend(data->file, name, type, shape, (void *)values);
    return dataset_create(data->file, name, unit, type, shape, NULL, err);
}

static bool from_lightcone(const dawn21_array *brightness, const double *redshift, double box_mpc,
                           dawn21_data **result, Error *err) {
    const Shape shape = SHAPE(brightness->shape[0], brightness->shape[1], brightness->shape[2]);
    dawn21_data *data = data_in_memory("the lightcone");
    const bool ok =
        ((brightness->dimensions == 3 && brightness->type == DAWN21_FLOAT) ||
         FAIL(err, ERROR_INPUT, "the brightness must be floats of the shape [cells, cells, slices]")) &&
        borrow(data, "/lightcone/brightness_temp", "mK", VALUE_FLOAT, shape, brightness->values, err) &&
        borrow(data, "/lightcone/redshift", "1", VALUE_DOUBLE, SHAPE(shape.dims[2]), redshift, err) &&
        attribute_write(data->file, "/", "box_mpc", VALUE_DOUBLE, &box_mpc, err);
    return data_give(data, ok, result);
}

dawn21_status dawn21_from_lightcone(dawn21_job *job, const dawn21_array *brightness, const double *redshift,
                                    double box_mpc, dawn21_data **lightcone) {
    RETURN_STATUS(job, from_lightcone(brightness, redshift, box_mpc, lightcone, &job->error));
}

static bool borrow_table(dawn21_data *data, const char *name, ValueType type, Shape shape, const void *values,
                         const char *const *column_names, Error *err) {
    if (!borrow(data, name, "1", type, shape, values, err)) return false;
    if (!column_names) return true;
    Name *names = names_from(column_names, shape.dims[1], "", err);
    const bool ok = names && attribute_write_names(data->file, name, "names", shape.dims[1], names, err);
    free(names);
    return ok;
}

static bool check_within(const Prior *prior, const dawn21_table *theta, Error *err) {
    for (size_t i = 0; i < theta->rows * theta->columns; i++) {
        const size_t j = i % theta->columns;
        /* The bounds of an array of floats may have been rounded. */
        const double slack = FLT_EPSILON * fmax(fabs(prior->low[j]), fabs(prior->high[j]));
        if (theta->values[i] < prior->low[j] - slack || theta->values[i] > prior->high[j] + slack)
            return FAIL(err, ERROR_INPUT, "theta: %s is %g in row %zu, outside its bounds of %g and %g",
                        prior->names[j], theta->values[i], i / theta->columns, prior->low[j], prior->high[j]);
    }
    return true;
}

static bool add_prior(dawn21_data *data, const dawn21_parameters *given, const dawn21_table *theta,
                      Error *err) {
    if (given->count != theta->columns)
        return FAIL(err, ERROR_INPUT, "theta has %zu parameters, but the bounds have %zu", theta->columns,
                    given->count);
    Prior *prior = prior_from(&(dawn21_parameters){given->count, given->bounds, theta->names}, err);
    const bool ok = prior && check_within(prior, theta, err) && prior_save(prior, data->file, err);
    prior_free(prior);
    return ok;
}

static bool from_simulations(const dawn21_table *theta, const dawn21_array *values,
                             const char *const *data_names, const dawn21_parameters *prior,
                             dawn21_data **result, Error *err) {
    const ValueType type = values->type == DAWN21_FLOAT ? VALUE_FLOAT : VALUE_DOUBLE;
    dawn21_data *data = data_in_memory("the simulations");
    const bool ok =
        ((values->dimensions == 2 && (values->type == DAWN21_FLOAT || values->type == DAWN21_DOUBLE)) ||
         FAIL(err, ERROR_INPUT, "the data must be floats or doubles of the shape [rows, columns]")) &&
        borrow_table(data, "/theta", VALUE_DOUBLE, SHAPE(theta->rows, theta->columns), theta->values,
                     theta->names, err) &&
        borrow_table(data, "/data", type, SHAPE(values->shape[0], values->shape[1]), values->values,
                     data_names, err) &&
        (!prior || add_prior(data, prior, theta, err));
    return data_give(data, ok, result);
}

dawn21_status dawn21_from_simulations(dawn21_job *job, const dawn21_table *theta, const dawn21_array *data,
                                      const char *const *data_names, const dawn21_parameters *prior,
                                      dawn21_data **simulations) {
    RETURN_STATUS(job, from_simulations(theta, data, data_names, prior, simulations, &job->error));
}

static bool add_columns(dawn21_data *data, const char *name, Shape shape, const double *values,
                        const Name *names, Error *err) {
    return dataset_write(data->file, name, "as in the settings", VALUE_DOUBLE, shape, values, err) &&
           attribute_write_names(data->file, name, "names", shape.dims[1], names, err);
}

bool data_add_table(dawn21_data *data, const char *name, const Table *table, Error *err) {
    if (!table->rows) return true;
    Name *names = names_from((const char *const *)table->names, table->columns, "column", err);
    const bool ok =
        names && add_columns(data, name, SHAPE(table->rows, table->columns), table->values, names, err);
    free(names);
    return ok;
}

bool data_add_posterior(dawn21_data *data, const char *group, const Posterior *posterior, const Prior *prior,
                        Error *err) {
    Name samples, density;
    snprintf(samples, sizeof samples, "%s/samples", group);
    snprintf(density, sizeof density, "%s/log_density", group);
    const char *owner = *group ? group : "/";
    const uint64_t evaluations = posterior->evaluations;
    DataFile *file = data->file;
    return add_columns(data, samples, SHAPE(posterior->n, prior->size), posterior->samples, prior->names,
                       err) &&
           dataset_write(file, density, "1", VALUE_DOUBLE, SHAPE(posterior->n), posterior->log_density,
                         err) &&
           attribute_write(file, owner, "log_evidence", VALUE_DOUBLE, &posterior->log_evidence, err) &&
           attribute_write(file, owner, "log_evidence_error", VALUE_DOUBLE, &posterior->log_evidence_error,
                           err) &&
           attribute_write(file, owner, "evaluations", VALUE_UINT64, &evaluations, err) &&
           (prior_is_saved(file) || prior_save(prior, file, err));
}
