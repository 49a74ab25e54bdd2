/* dawn21 run: the whole job, as the commands of its stages one after another. */
#include "run_observation.h"
#include "run_rounds.h"
#include "run_stages.h"
#include "simulator_job.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/observation.h"
#include "dawn21/nde/fit.h"

static bool is_sequential(const Invocation *call) {
    return call->job->campaign.rounds > 1;
}

/* A dry run may have no folder. */
static bool campaign_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    if (is_sequential(call)) return rounds_simulate(call, folder, err);
    return call_command(call, &campaign_command, NULL, NULL, folder ? folder->database : NULL, err);
}

static bool train_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    const bool ok = !is_root(call->ranks) || run_folder_retire(folder, call->job->campaign.samples, err);
    return ranks_agree(call->ranks, ok, err) &&
           (is_sequential(call)
                ? rounds_train(call, folder, err)
                : call_command(call, &train_command, folder->database, NULL, folder->model, err));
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
    return run_observation_make(call, folder, err) &&
           call_command(call, &infer_command, folder->model, run_observation_path(call->job, folder),
                        folder->posterior, err) &&
           ranks_agree(ranks, !is_root(ranks) || run_folder_record_posterior(folder, settings, err), err);
}

static bool sbc_stage(const Invocation *call, const RunFolder *folder, Error *err) {
    return call->job->sbc.cases == 0 ||
           call_command(call, &sbc_command, folder->model, folder->database, folder->sbc, err);
}

static const Stage stages[] = {
    {"campaign", campaign_stage}, {"train", train_stage}, {"infer", infer_stage}, {"sbc", sbc_stage}, {0}};

/* What a later stage would refuse is refused before any simulation is spent. */
static bool check_ahead(const Invocation *call, Error *err) {
    Simulator *simulator = job_simulator(call, NULL, err);
    if (!simulator) return false;
    const char *observation = call->job->infer.observation;
    bool chosen[ESTIMATOR_KINDS];
    double *data = NEW(double, simulator->n_data);
    const bool ok =
        rounds_check_job(call->job, err) && fit_choose(&call->job->train, chosen, err) &&
        (!*observation || !is_root(call->ranks) ||
         observation_read(observation, simulator->n_data, (const Name *)simulator->data_names, data, err));
    free(data);
    simulator_destroy(simulator);
    return ranks_agree(call->ranks, ok, err);
}

static bool run(const Invocation *call, Error *err) {
    if (!run_stages_check(call, stages, err) || !check_ahead(call, err)) return false;
    if (!call->dry_run) return run_stages(call, stages, err);
    RunFolder folder;
    if (call->output) run_folder_name(&folder, call->output);
    return campaign_stage(call, call->output ? &folder : NULL, err);
}

const Command run_command = {
    .name = "run",
    .usage = "[LAST_STAGE] -o FOLDER",
    .summary = "the whole job: campaign, train, infer, sbc; run again, it does only what is left",
    .max_inputs = 1,
    .output = OUTPUT_FOLDER,
    .run = run};
