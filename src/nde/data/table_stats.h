/* table_stats.h: the split of a table's rows, and what a model remembers of the table. */
#pragma once

#include "dawn21/nde/training_set.h"
#include "dawn21/prior/prior.h"
#include "reduction.h"
#include "scaler.h"

typedef enum { /* as stored in /rows/role */
               ROLE_UNFINISHED,
               ROLE_TRAINING,
               ROLE_VALIDATION,
               ROLE_TEST,
               ROLE_SPARE, /* one that train.fraction or train.validation_fraction leaves out */
               ROLE_DAMAGED,
               ROLE_NOT_FINITE,
               ROLE_WILD,
               ROLES
} Role;
#define ROLE_MEANINGS                                                                                        \
    "0 unfinished, 1 training, 2 validation, 3 test, 4 spare, 5 damaged, 6 not finite, 7 wild"

/* Training, validation or test: 57, 14 and 7 of every 78 rows, evenly spread. It depends on the row's number
 * alone, so every model of a table is judged on the same rows, and none changes sides when the table grows.
 */
Role role_of_row(size_t row);

typedef struct { /* what a model keeps of its table; the same on every rank */
    TableColumns columns;
    Prior *prior;
    Scaler of_theta, of_data;
    Reduction reduction; /* follows of_data */
    double *low, *high;  /* [n_theta + n_data]: the range of each column */
    size_t n_rows;
    uint64_t n_proposed;    /* finished rows that were not drawn from the prior */
    uint8_t *roles;         /* [n_rows] */
    uint64_t *checksums;    /* [n_rows]; 0 for a row that cannot be used */
    bool centred_checksums; /* they count a column with a large offset from its centre */
    size_t n_sampled;       /* 0 unless the table came with no prior */
    double *
        sampled_theta; /* [n_sampled][n_theta]: an even sample of the training rows, to show where they lie */
} TableStats;

/* Of a row's values in single precision, so that it outlives a change of format. All but the
 * lowest DATA_BITS depend on theta alone. */
enum { DATA_BITS = 24 };
uint64_t row_checksum(const TableStats *stats, const double *theta, const double *data);

TableStats *table_stats_create(size_t n_theta, size_t n_data, size_t n_rows);
void table_stats_free(TableStats *stats);
size_t table_stats_count(const TableStats *stats, Role role);
size_t table_stats_count_between(const TableStats *stats, Role role, size_t first_row, size_t end_row);
bool table_stats_has_enough(const TableStats *stats, const char *path, Error *err);
/* Equal for tables with the same usable rows in the same places. */
uint64_t table_stats_fingerprint(const TableStats *stats);

typedef struct {
    size_t n;
    uint64_t *sorted; /* released with free() */
} Checksums;
/* Of the rows whose role has its bit, 1 << role, set in `roles`. */
Checksums table_stats_checksums(const TableStats *stats, unsigned roles);
bool checksums_hold(Checksums checksums, uint64_t checksum);
/* Whether any row has the same parameters, whatever its data. */
bool checksums_hold_theta(Checksums checksums, uint64_t checksum);

TableSize table_stats_size(const TableStats *stats);
