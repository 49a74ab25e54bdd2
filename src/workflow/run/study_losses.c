/* The loss of each of a study's models on each simulation of the test set. Validation losses do not compare
 * models whose validation sets differ, but these do. */
#include "study.h"

#include "dawn21/base/memory.h"
#include "dawn21/nde/model.h"
#include "dawn21/table/table.h"

#include <string.h>

typedef struct {
    Examples test;
    size_t columns; /* the simulation's row in the database, and then one for each model */
    double *values; /* [test.n][columns] */
} Losses;

static bool read_test_set(const Model *model, const Run *run, Losses *losses, Error *err) {
    SimulationTable *simulations = simulation_table_open((Location[]){run_database(run)}, 1, err);
    const bool ok = simulations && model_read_held_out(model, simulations, SIZE_MAX, &losses->test, err);
    simulation_table_close(simulations);
    if (!ok) return false;
    losses->values = NEW(losses->test.n * losses->columns, double);
    for (size_t i = 0; i < losses->test.n; i++) losses->values[i * losses->columns] = losses->test.rows[i];
    return true;
}

/* -ln q(data | theta) [nats] */
static void fill_column(Model *model, size_t column, Losses *losses) {
    const TableColumns *sizes = model_columns(model);
    const Examples *test = &losses->test;
    for (size_t i = 0; i < test->n; i++) {
        double log_q;
        model_log_likelihood(model, test->theta + i * sizes->n_theta, 1, test->data + i * sizes->n_data, 1,
                             &log_q);
        losses->values[i * losses->columns + column] = -log_q;
    }
}

static bool write_losses(const Job *job, const Run *run, Error *err) {
    StudyModels models;
    if (!study_list_models(job, &models, err)) return false;
    Name names[1 + COUNT_OF(models.each)] = {"row"};
    Losses losses = {.columns = 1 + models.count};
    bool ok = true;
    for (size_t i = 0; ok && i < models.count; i++) {
        memcpy(names[1 + i], models.each[i].name, sizeof(Name));
        Model *model = model_load(study_file(run, "model", models.each[i].name, "h5").text, err);
        ok = model && (losses.values || read_test_set(model, run, &losses, err));
        if (ok) fill_column(model, 1 + i, &losses);
        model_free(model);
    }
    ok = ok && table_write(study_file(run, "test_losses", "", "csv").text, (const Name *)names, losses.values,
                           losses.test.n, losses.columns, true, err);
    examples_free(&losses.test);
    free(losses.values);
    return ok;
}

bool study_score_models(const Work *work, const Run *run, Error *err) {
    return ranks_agree(work->ranks, !is_root(work->ranks) || write_losses(work->job, run, err), err);
}
