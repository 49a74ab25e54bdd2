/* dawn21 run: the whole job, as the commands of its stages one after another. */
#include "run_folder.h"
#include "simulator_job.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/table.h"
#include "dawn21/campaign/mock.h"
#include "dawn21/inference/observation.h"
#include "dawn21/nde/estimator.h"
#include "dawn21/parallel/stop.h"

#include <string.h>

/* A command may change its job, so each gets a copy. */
static bool call_command(const Invocation *call, const Command *command, const char *input,
                         const char *second_input, const char *output, Error *err) {
    Invocation inner = *call;
    inner.job = job_copy(call->job);
    inner.inputs = (const char *[]){input, second_input};
    inner.n_inputs = (input != NULL) + (second_input != NULL);
    inner.output = output;
    const bool ok = command->run(&inner, err);
    free(inner.job);
    fflush(stdout);
    return ok;
}

static bool campaign_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    return call_command(call, &campaign_command, NULL, NULL, folder->database, err);
}

static bool train_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    const bool ok = !is_root(call->ranks) || run_folder_retire(folder, call->job->campaign.samples, err);
    return ranks_agree(call->ranks, ok, err) &&
           call_command(call, &train_command, folder->database, NULL, folder->model, err);
}

static bool write_row(const char *path, Name *names, const double *values, size_t columns, bool overwrite,
                      Error *err) {
    TableFile file;
    if (!table_create(&file, path, err)) return false;
    const char **header = NEW(const char *, columns);
    for (size_t j = 0; j < columns; j++) header[j] = names[j];
    table_write_names(file.stream, header, columns);
    table_write_row(file.stream, values, columns, ',');
    free(header);
    return table_commit(&file, true, overwrite, err);
}

static bool write_mock(const Invocation *call, const RunFolder *folder, Error *err) {
    Simulator *simulator = job_simulator(call, NULL, err);
    if (!simulator) return false;
    const Prior *prior = simulator->prior;
    if (is_root(call->ranks) && !prior_contains(prior, simulator->fiducial))
        warning("the mock observation's parameters lie outside the prior, so no posterior can cover them");
    Scheduler scheduler = scheduler_create(call->ranks, call->job->campaign.ranks_per_simulation);
    double *data = NEW(double, simulator->n_data);
    bool ok = mock_observe(&scheduler, simulator, call->job->campaign.seed, data, err);
    if (ok && is_root(call->ranks))
        ok = write_row(folder->truth, prior->names, simulator->fiducial, prior->size, call->overwrite, err) &&
             write_row(folder->mock, simulator->data_names, data, simulator->n_data, call->overwrite, err);
    free(data);
    simulator_destroy(simulator);
    scheduler_destroy(&scheduler);
    return ranks_agree(call->ranks, ok, err);
}

static bool infer_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    const Ranks ranks = call->ranks;
    const Settings *settings = &call->job->settings;
    bool current = false;
    if (!ranks_agree(ranks,
                     !is_root(ranks) || call->overwrite ||
                         run_folder_check_posterior(folder, settings, &current, err),
                     err))
        return false;
    ranks_broadcast(ranks, &current, sizeof current);
    if (current) return true;
    const char *given = call->job->infer.observation;
    return (*given || write_mock(call, folder, err)) &&
           call_command(call, &infer_command, folder->model, *given ? given : folder->mock, folder->posterior,
                        err) &&
           ranks_agree(ranks, !is_root(ranks) || run_folder_record_posterior(folder, settings, err), err);
}

static bool sbc_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    return call->job->sbc.cases == 0 ||
           call_command(call, &sbc_command, folder->model, folder->database, folder->sbc, err);
}

typedef struct {
    const char *name;
    bool (*run)(const Invocation *call, const RunFolder *folder, Error *err); /* collective */
} Stage;

static const Stage stages[] = {
    {"campaign", campaign_stage}, {"train", train_stage}, {"infer", infer_stage}, {"sbc", sbc_stage}};

/* --overwrite replaces only what cannot be resumed. Results depend on the settings alone, so the outcome is
 * the same, and trying another estimator does not cost the database. */
static bool run_stage(const Stage *stage, const Invocation *call, const RunFolder *folder, Error *err) {
    Invocation resuming = *call;
    resuming.overwrite = false;
    return stop_check(call->ranks, err) &&
           (stage->run(&resuming, folder, err) ||
            (call->overwrite && err->code == ERROR_INPUT && stage->run(call, folder, err)));
}

static const Stage *last_stage(const Invocation *call, Error *err) {
    if (call->n_inputs == 0) return &stages[COUNT_OF(stages) - 1];
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (strcmp(stages[i].name, call->inputs[0]) == 0) return &stages[i];
    error_set(err, ERROR_INPUT, "'%s' is not campaign, train, infer or sbc; a job file goes after --job",
              call->inputs[0]);
    return NULL;
}

/* What a later stage would refuse is refused before any simulation is spent. */
static bool check_ahead(const Invocation *call, Error *err) {
    Simulator *simulator = job_simulator(call, NULL, err);
    if (!simulator) return false;
    const char *observation = call->job->infer.observation;
    bool chosen[ESTIMATOR_KINDS];
    double *data = NEW(double, simulator->n_data);
    const bool ok =
        estimators_choose(call->job->train.estimator, chosen, err) &&
        (!*observation || !is_root(call->ranks) ||
         observation_read(observation, simulator->n_data, (const Name *)simulator->data_names, data, err));
    free(data);
    simulator_destroy(simulator);
    return ranks_agree(call->ranks, ok, err);
}

static bool run(const Invocation *call, Error *err) {
    const Stage *last = last_stage(call, err);
    if (!last || !check_ahead(call, err)) return false;
    RunFolder folder;
    if (call->output) run_folder_name(&folder, call->output);
    if (call->dry_run)
        return call_command(call, &campaign_command, NULL, NULL, call->output ? folder.database : NULL, err);
    Lock lock = {.descriptor = -1};
    bool ok = ranks_agree(call->ranks, !is_root(call->ranks) || run_folder_enter(&folder, &lock, err), err);
    for (const Stage *stage = stages; ok && stage <= last; stage++) ok = run_stage(stage, call, &folder, err);
    lock_release(&lock);
    return ok;
}

const Command run_command = {
    .name = "run",
    .usage = "[LAST_STAGE] -o FOLDER",
    .summary = "the whole job: campaign, train, infer, sbc; run again, it does only what is left",
    .max_inputs = 1,
    .output = OUTPUT_FOLDER,
    .run = run};
