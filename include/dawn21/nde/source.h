/* source.h: a table of simulations, (theta, data), wherever it is kept. Nothing here is collective. */
#pragma once

#include "dawn21/base/error.h"

#include <stddef.h>

typedef struct {
    size_t n_theta, n_data;
    char **theta_names, **data_names; /* theta_1, ... and data_1, ... where the file gives none */
} Columns;

typedef struct { /* rows in memory, in their own units. Start from {0} */
    size_t n;
    size_t *rows;  /* [n], each one's number in its source, from 0 */
    double *theta; /* [n][n_theta] */
    double *data;  /* [n][n_data] */
} Examples;

void examples_free(Examples *examples);

typedef struct Source Source;

/* One path is a database, or any HDF5 file with /theta and /data. Two are CSV files: parameters, then data.
 */
Source *source_open(const char *const *paths, int n_paths, Error *err);
void source_close(Source *source);

const Columns *source_columns(const Source *source);
/* Counts the rows that a campaign has yet to finish, too. */
size_t source_row_count(const Source *source);

/* Replaces `examples` by those of the n rows, listed in rising order, that are finished and finite. */
bool source_read(Source *source, const size_t *rows, size_t n, Examples *examples, Error *err);
