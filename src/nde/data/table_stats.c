#include "table_stats.h"

#include "dawn21/base/memory.h"

#include <float.h>
#include <string.h>

Role role_of_row(size_t row) {
    enum { TRAINING = 57, VALIDATION = 14, BLOCK = 78 };
    /* 49 / 78 is near the golden ratio, which spreads the roles evenly. Each block is turned against the one
     * before, so that the split does not fall in step with a grid of parameters. */
    const size_t slot = (49 * row + 29 * (row / BLOCK)) % BLOCK;
    return slot < TRAINING ? ROLE_TRAINING : slot < TRAINING + VALIDATION ? ROLE_VALIDATION : ROLE_TEST;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

/* A float would give the rows of a column such as a Julian date only a few different values. */
static double origin_of(Scaling column) {
    static const double LARGE_OFFSET = 1000; /* spreads */
    const bool is_offset =
        column.knee == 0 && column.spread > 0 && fabs(column.centre) > LARGE_OFFSET * column.spread;
    return is_offset ? column.centre : 0;
}

/* Rounds to the digits of a float but keeps the range of a double, which a luminosity in erg/s needs. */
static uint64_t mix_values(uint64_t hash, const double *values, const Scaler *scaler, bool centred) {
    enum { DROPPED = DBL_MANT_DIG - FLT_MANT_DIG };
    for (size_t j = 0; j < scaler->n_columns; j++) {
        const double value = values[j] - (centred ? origin_of(scaler->columns[j]) : 0);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        const uint64_t half = (1 << (DROPPED - 1)) - 1 + (bits >> DROPPED & 1); /* ties go to even */
        hash = mix(hash, (bits + half) >> DROPPED);
    }
    return hash;
}

uint64_t row_checksum(const TableStats *stats, const double *theta, const double *data) {
    const uint64_t of_theta = mix_values(1, theta, &stats->of_theta, stats->centred_checksums),
                   of_both = mix_values(of_theta, data, &stats->of_data, stats->centred_checksums);
    return of_theta >> DATA_BITS << DATA_BITS | of_both >> (64 - DATA_BITS);
}

TableStats *table_stats_create(size_t n_theta, size_t n_data, size_t n_rows) {
    TableStats *stats = NEW(1, TableStats);
    *stats = (TableStats){.columns = columns_create(n_theta, n_data),
                          .low = NEW(n_theta + n_data, double),
                          .high = NEW(n_theta + n_data, double),
                          .n_rows = n_rows,
                          .roles = NEW(n_rows, uint8_t),
                          .checksums = NEW(n_rows, uint64_t),
                          .centred_checksums = true};
    return stats;
}

void table_stats_free(TableStats *stats) {
    if (!stats) return;
    columns_free(&stats->columns);
    prior_free(stats->prior);
    scaler_free(&stats->of_theta);
    scaler_free(&stats->of_data);
    free(stats->reduction.matrix);
    free(stats->low);
    free(stats->high);
    free(stats->roles);
    free(stats->checksums);
    free(stats->sampled_theta);
    free(stats);
}

size_t table_stats_count_between(const TableStats *stats, Role role, size_t first_row, size_t end_row) {
    size_t count = 0;
    for (size_t row = first_row; row < end_row; row++) count += stats->roles[row] == role;
    return count;
}

size_t table_stats_count(const TableStats *stats, Role role) {
    return table_stats_count_between(stats, role, 0, stats->n_rows);
}

TableSize table_stats_size(const TableStats *stats) {
    return (TableSize){.n_theta = stats->columns.n_theta,
                       .n_data = stats->reduction.n_summaries ? stats->reduction.n_summaries
                                                              : stats->of_data.n_kept,
                       .rows = stats->n_rows,
                       .training = table_stats_count(stats, ROLE_TRAINING),
                       .validation = table_stats_count(stats, ROLE_VALIDATION),
                       .test = table_stats_count(stats, ROLE_TEST),
                       .sequential = stats->n_proposed > 0};
}

TableSize table_size_expected(size_t n_theta, size_t n_data, size_t rows, const TrainConfig *config) {
    size_t count[ROLES] = {0};
    for (size_t row = 0; row < rows; row++) count[role_of_row(row)]++;
    return (TableSize){.n_theta = n_theta,
                       .n_data = n_data,
                       .rows = rows,
                       .training = ceil(config->fraction * count[ROLE_TRAINING]),
                       .validation = ceil(config->validation_fraction * count[ROLE_VALIDATION]),
                       .test = count[ROLE_TEST]};
}

uint64_t table_stats_fingerprint(const TableStats *stats) {
    uint64_t hash = mix(prior_fingerprint(stats->prior), stats->n_proposed);
    for (size_t row = 0; row < stats->n_rows; row++)
        if (stats->checksums[row]) hash = mix(mix(hash, row), stats->checksums[row]);
    return hash;
}

static int compare_checksums(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

Checksums table_stats_checksums(const TableStats *stats, unsigned roles) {
    Checksums chosen = {.sorted = NEW(stats->n_rows, uint64_t)};
    for (size_t row = 0; row < stats->n_rows; row++)
        if (stats->roles[row] < ROLES && roles >> stats->roles[row] & 1)
            chosen.sorted[chosen.n++] = stats->checksums[row];
    qsort(chosen.sorted, chosen.n, sizeof(uint64_t), compare_checksums);
    return chosen;
}

bool checksums_hold(Checksums checksums, uint64_t checksum) {
    return bsearch(&checksum, checksums.sorted, checksums.n, sizeof checksum, compare_checksums);
}

static int compare_thetas(const void *a, const void *b) {
    return compare_checksums(&(uint64_t){*(const uint64_t *)a >> DATA_BITS},
                             &(uint64_t){*(const uint64_t *)b >> DATA_BITS});
}

bool checksums_hold_theta(Checksums checksums, uint64_t checksum) {
    return bsearch(&checksum, checksums.sorted, checksums.n, sizeof checksum, compare_thetas);
}

bool table_stats_has_enough(const TableStats *stats, const char *path, Error *err) {
    const size_t training = table_stats_count(stats, ROLE_TRAINING),
                 validation = table_stats_count(stats, ROLE_VALIDATION);
    if (training >= TRAINING_ROWS_MIN && validation >= VALIDATION_ROWS_MIN) return true;
    return FAIL(err, ERROR_INPUT,
                "%s: too few rows: its %zu finished rows%s give %zu for training and %zu for validation, and "
                "at least "
                "%d and %d are needed",
                path, stats->n_rows - table_stats_count(stats, ROLE_UNFINISHED),
                table_stats_count(stats, ROLE_SPARE)
                    ? ", with this train.fraction and train.validation_fraction,"
                    : "",
                training, validation, TRAINING_ROWS_MIN, VALIDATION_ROWS_MIN);
}
