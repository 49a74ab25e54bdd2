/* Before a table is loaded: each row's role, each rank's part, and the scalers. */
#include "training_set_parts.h"

#include "dawn21/base/memory.h"
#include "failed_rows.h"
#include "screening.h"

#include <math.h>
#include <string.h>

/* The sample for the scalers is taken in runs of rows, which are quick to read. */
enum { SAMPLE_ROWS = 2048, SAMPLE_RUN = 16 };

/* Returns the training rows, and their number. */
static size_t *assign_roles(TableStats *stats, const SimulationTable *simulations, const TrainConfig *config,
                            size_t *count) {
    size_t *training = NEW(stats->n_rows, size_t), offered[ROLES] = {0}, taken[ROLES] = {0};
    const double fraction[ROLES] = {
        [ROLE_TRAINING] = config->fraction, [ROLE_VALIDATION] = config->validation_fraction};
    for (size_t row = 0; row < stats->n_rows; row++) {
        Role role = simulation_table_row_marked(simulations, row) ? role_of_row(row) : ROLE_UNFINISHED;
        const bool sequential = role != ROLE_UNFINISHED && !simulation_table_row_from_prior(simulations, row);
        stats->n_proposed += sequential;
        if (sequential && role == ROLE_TEST) role = ROLE_TRAINING; /* as sbc cannot use it */
        const bool is_used = role == ROLE_TRAINING || role == ROLE_VALIDATION;
        if (is_used && (double)taken[role] >= fraction[role] * ++offered[role]) role = ROLE_SPARE;
        if (role == ROLE_TRAINING) training[taken[role]] = row;
        taken[role]++;
        stats->roles[row] = role;
    }
    *count = taken[ROLE_TRAINING];
    return training;
}

/* Strata are stretches of the table with equal numbers of training rows, and a rank's strata are neighbours.
 */
static void assign_strata(TrainingSet *set, Ranks ranks, const size_t *training, size_t count, size_t batch) {
    const size_t strata = batch < count ? batch : count;
    Shard *shard = &set->shard;
    shard->first_stratum = strata * ranks.rank / ranks.size;
    shard->n_strata = strata * (ranks.rank + 1) / ranks.size - shard->first_stratum;
    set->stratum_rows = NEW(shard->n_strata + 1, size_t);
    for (size_t p = 0; p <= shard->n_strata; p++) {
        const size_t stratum = shard->first_stratum + p;
        set->stratum_rows[p] = stratum == 0        ? 0
                               : stratum == strata ? set->stats->n_rows
                                                   : training[count * stratum / strata];
    }
    set->first_row = set->stratum_rows[0];
    set->end_row = set->stratum_rows[shard->n_strata];
}

/* Keeps an even sample of the training rows at the start of the list, and returns its size. */
static size_t thin(size_t *training, size_t count) {
    if (count <= SAMPLE_ROWS) return count;
    for (size_t i = 0; i < SAMPLE_ROWS; i++)
        training[i] = training[(i - i % SAMPLE_RUN) * count / SAMPLE_ROWS + i % SAMPLE_RUN];
    return SAMPLE_ROWS;
}

/* Every rank ends with the finite examples of all ranks, in the table's order. */
static void pool(Ranks ranks, const TableColumns *columns, const Examples *own, Examples *all) {
    double *counts = NEW(ranks.size, double);
    for (size_t i = 0; i < own->n; i++) counts[ranks.rank] += examples_first_gap(own, columns, i) < 0;
    ranks_sum(ranks, counts, ranks.size);
    examples_reserve(all, columns, SAMPLE_ROWS);
    for (int rank = 0; rank < ranks.rank; rank++) all->n += counts[rank];
    for (size_t i = 0; i < own->n; i++)
        if (examples_first_gap(own, columns, i) < 0) examples_take(all, columns, own, i);
    for (int rank = ranks.rank + 1; rank < ranks.size; rank++) all->n += counts[rank];
    ranks_sum(ranks, all->theta, all->n * columns->n_theta);
    ranks_sum(ranks, all->data, all->n * columns->n_data);
    free(counts);
}

/* Fails, on a rank that has an example with a gap, by naming it. */
static bool blame_gap(const SimulationTable *simulations, const Examples *own, Error *err) {
    for (size_t i = 0; i < own->n; i++) {
        const int gap = examples_first_gap(own, simulation_table_columns(simulations), i);
        if (gap >= 0)
            return FAIL(err, ERROR_INPUT, "%s: is NaN or infinite, and too few rows are free of such values",
                        simulation_table_place(simulations, own->rows[i], gap).text);
    }
    return true;
}

static bool gather_sample(const TrainingSet *set, Ranks ranks, SimulationTable *simulations,
                          const size_t *rows, size_t n, Examples *sample, Error *err) {
    size_t first = 0, end = n;
    while (first < n && rows[first] < set->first_row) first++;
    while (end > first && rows[end - 1] >= set->end_row) end--;
    Examples own = {0};
    bool ok =
        ranks_agree(ranks, simulation_table_read(simulations, rows + first, end - first, &own, err), err);
    if (ok) pool(ranks, simulation_table_columns(simulations), &own, sample);
    if (ok && sample->n < TRAINING_ROWS_MIN)
        ok = ranks_agree(ranks, blame_gap(simulations, &own, err), err) &&
             FAIL(err, ERROR_INPUT, "%s: too few of its rows match their checksums",
                  simulation_table_path(simulations));
    examples_free(&own);
    return ok;
}

static bool check_columns(const TableStats *stats, const SimulationTable *simulations, Error *err) {
    for (size_t j = 0; j < stats->columns.n_theta; j++)
        if (stats->of_theta.columns[j].spread == 0)
            return FAIL(err, ERROR_INPUT,
                        "%s: parameter %s is constant, at %g, so nothing can be learned about it",
                        simulation_table_column_path(simulations, j), stats->columns.names[j],
                        stats->of_theta.columns[j].centre);
    return stats->of_data.n_kept > 0 || FAIL(err, ERROR_INPUT, "%s: every column of the data is constant",
                                             simulation_table_path(simulations));
}

static bool load_prior(TableStats *stats, const SimulationTable *simulations, Error *err) {
    const DataFile *file = simulation_table_file(simulations);
    if (!file || !prior_is_saved(file)) return true;
    stats->prior = prior_load(file, err);
    if (!stats->prior) return false;
    if (stats->prior->size != stats->columns.n_theta)
        return FAIL(err, ERROR_INPUT, "%s: /prior has %zu parameters, but /theta has %zu",
                    simulation_table_path(simulations), stats->prior->size, stats->columns.n_theta);
    return true;
}

bool training_set_plan(TrainingSet *set, Ranks ranks, SimulationTable *simulations, const TrainConfig *config,
                       Error *err) {
    const TableColumns *columns = simulation_table_columns(simulations);
    TableStats *stats =
        table_stats_create(columns->n_theta, columns->n_data, simulation_table_row_count(simulations));
    *set = (TrainingSet){.stats = stats,
                         .shard.method = config->method,
                         .reduction = config->reduction,
                         .fraction = config->fraction};
    memcpy(stats->columns.names, columns->names, (columns->n_theta + columns->n_data) * sizeof(Name));
    if (!simulation_table_agree(simulations, ranks, err)) return false;
    set->accepts_failed_rows = config->accept_failed_rows;
    if (!ranks_agree(
            ranks, set->accepts_failed_rows || !is_root(ranks) || refuse_failed_rows(simulations, err), err))
        return false;
    size_t count, *training = assign_roles(stats, simulations, config, &count);
    Examples sample = {0};
    bool ok = table_stats_has_enough(stats, simulation_table_path(simulations), err) &&
              ranks_agree(ranks, load_prior(stats, simulations, err), err);
    if (ok) {
        assign_strata(set, ranks, training, count, config->batch);
        ok = gather_sample(set, ranks, simulations, training, thin(training, count), &sample, err);
    }
    if (ok)
        scalers_fit(sample.theta, columns->n_theta, sample.data, columns->n_data, sample.n, config->compress,
                    &stats->of_theta, &stats->of_data);
    ok = ok && check_columns(stats, simulations, err);
    const bool reduces = set->reduction != REDUCTION_NONE && stats->of_data.n_kept > columns->n_theta;
    if (ok && set->reduction != REDUCTION_NONE && stats->of_data.n_kept > REDUCED_COLUMNS_MAX)
        ok = FAIL(err, ERROR_INPUT, "%s: has %zu columns of data, and train.reduction takes %d at most",
                  simulation_table_path(simulations), stats->of_data.n_kept, REDUCED_COLUMNS_MAX);
    if (ok && config->method == METHOD_LIKELIHOOD) {
        ok = ranks_agree(ranks, !is_root(ranks) || refuse_dependent_columns(stats, simulations, &sample, err),
                         err);
        if (ok && is_root(ranks) && !reduces) warn_of_repeated_values(stats, simulations, &sample);
    }
    if (ok && !stats->prior) {
        stats->n_sampled = sample.n;
        stats->sampled_theta = sample.theta;
        sample.theta = NULL;
    }
    examples_free(&sample);
    free(training);
    return ok;
}

Part training_set_sample(const TrainingSet *set, Ranks ranks, Role role, size_t most) {
    const Part *part = role == ROLE_TRAINING ? &set->shard.training : &set->shard.validation;
    const size_t n_theta = set->shard.n_theta, n_data = set->shard.n_data;
    const size_t n = part->n_all < most ? part->n_all : most;
    const size_t first = table_stats_count_between(set->stats, role, 0, set->first_row);
    Part sample = {n, NEW(n * n_theta, float), NEW(n * n_data, float), .n_all = n};
    for (size_t i = 0; i < n; i++) {
        const size_t row = i * part->n_all / n;
        if (row < first || row >= first + part->n) continue;
        memcpy(sample.theta + i * n_theta, part->theta + (row - first) * n_theta, n_theta * sizeof(float));
        memcpy(sample.data + i * n_data, part->data + (row - first) * n_data, n_data * sizeof(float));
    }
    MPI_Allreduce(MPI_IN_PLACE, sample.theta, (int)(n * n_theta), MPI_FLOAT, MPI_SUM, ranks.comm);
    MPI_Allreduce(MPI_IN_PLACE, sample.data, (int)(n * n_data), MPI_FLOAT, MPI_SUM, ranks.comm);
    return sample;
}

void part_free(Part *part) {
    free(part->theta);
    free(part->data);
    free(part->all_theta);
    free(part->log_prior);
    free(part->from_prior);
}

void shard_free(Shard *shard) {
    free(shard->stratum_starts);
    part_free(&shard->training);
    part_free(&shard->validation);
}

TrainingSet *training_set_create(void) {
    return NEW(1, TrainingSet);
}

TableSize training_set_size(const TrainingSet *set) {
    return table_stats_size(set->stats);
}

void training_set_destroy(TrainingSet *set) {
    table_stats_free(set->stats);
    free(set->stratum_rows);
    shard_free(&set->shard);
    free(set);
}
