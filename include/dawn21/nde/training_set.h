/* training_set.h: a table of simulations, split, checked, scaled and shared out between ranks. */
#pragma once

#include "dawn21/nde/config.h"
#include "dawn21/nde/simulation_table.h"

enum { TRAINING_ROWS_MIN = 20, VALIDATION_ROWS_MIN = 4 };

typedef struct {            /* all that the shape and the cost of a fit need to know of a table */
    size_t n_theta, n_data; /* constant data do not count, and summaries take their place */
    size_t rows, training, validation, test;
    bool sequential; /* some rows were drawn from a proposal, and not from the prior */
} TableSize;

/* Of a table that is yet to be drawn from the prior, under train.fraction and train.validation_fraction. */
TableSize table_size_expected(size_t n_theta, size_t n_data, size_t rows, const TrainConfig *config);

typedef struct TrainingSet TrainingSet;

TrainingSet *training_set_create(void);
void training_set_destroy(TrainingSet *set);

/* Both are collective. Planning reads only a sample, to which it fits the scalers. Loading reads each rank's
 * own rows, completes the table's statistics, and warns of what it leaves out. */
bool training_set_plan(TrainingSet *set, Ranks ranks, SimulationTable *simulations, const TrainConfig *config,
                       Error *err);
bool training_set_load(TrainingSet *set, Ranks ranks, SimulationTable *simulations, Error *err);

/* Once it has been planned. Loading may leave more rows out. */
TableSize training_set_size(const TrainingSet *set);
