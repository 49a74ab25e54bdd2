#include "dry_run.h"

#include "../experiment/likelihood.h"
#include "../experiment/simulator.h"
#include "../stages/posterior_record.h"
#include "checks.h"

#include "dawn21/inference/sampler_timing.h"
#include "dawn21/inference/sbc.h"
#include "dawn21/nde/evaluation_timing.h"

static bool wants_ranks(const Work *work, const Run *run) {
    return run_ends_at(run, "sbc") && work->job->sbc.cases != 0;
}

/* Collective. Only sbc adds its cost here, since it alone knows how many of its cases are left. */
static bool check_results(const Work *work, const Run *run, Kept *kept, Error *err) {
    const RunFolder *folder = &run->folder;
    const Location database = run_database(run);
    const Work sbc = without_overwriting(work);
    Work train = without_overwriting(work);
    train.dry_run = &(Estimate){.only_checks = true};
    struct {
        bool begun, model, checkpoint, ranks;
    } found = {run_resumes_model(&train, run), file_exists(folder->model), file_exists(folder->checkpoint),
               file_exists(folder->sbc)};
    ranks_broadcast(work->ranks, &found, sizeof found);
    if (!found.begun) return true;

    if (!stage_train(&train, &database, 1, run_model(run), err)) return may_replace(work, err);
    kept->model = found.model && !found.checkpoint;
    if (run_ends_at(run, "train")) return true;

    if (!ranks_agree(work->ranks,
                     posterior_record_check(folder->posterior, folder->model, &work->job->settings,
                                            &kept->posterior, err),
                     err)) {
        if (!may_replace(work, err)) return false;
        kept->posterior = false;
    }
    if (!found.model || !found.ranks || !wants_ranks(work, run)) return true;

    kept->ranks = stage_sbc(&sbc, run_model(run), &database, 1, run_ranks(run), err);
    return kept->ranks || may_replace(work, err);
}

typedef struct { /* of the model, at one point */
    double bytes, seconds;
} Evaluation;

static double typical_seconds(const Prior *prior, SamplerPlan plan, Evaluation evaluation) {
    const SamplingWork sampling = typical_sampling(prior, plan);
    return sampling.seconds + sampling.evaluations * evaluation.seconds;
}

static Cost posterior_cost(const Job *job, const Simulator *simulator, Kept kept, Evaluation evaluation) {
    const SamplerPlan plan = {.samples = job->infer.samples, .live_points = job->infer.live_points};
    const double mock_seconds = *job->infer.observation || kept.mock ? 0 : simulator_seconds(simulator);
    return (Cost){.bytes_per_rank = evaluation.bytes,
                  .core_seconds = mock_seconds + typical_seconds(simulator->prior, plan, evaluation)};
}

static bool estimate_ranks(const Work *work, const Prior *prior, TableSize size, Evaluation evaluation,
                           Error *err) {
    const SbcConfig *config = &work->job->sbc;
    const Examples cases = {.n = config->cases < 0 ? size.test : fmin(config->cases, size.test)};
    const Sbc sbc = {.config = config, .prior = prior, .cases = &cases, .n_data = size.n_data};
    Cost cost;
    size_t left;
    if (!sbc_plan(&sbc, &left, &cost, err)) return false;
    cost.bytes_per_rank += evaluation.bytes;
    cost.core_seconds = left * typical_seconds(prior, sbc_sampler_plan(config), evaluation);
    add_cost(work, cost);
    return true;
}

/* The inputs of these stages need not exist yet, so they are priced from the settings. */
static bool estimate_on_root(const Work *work, const Run *run, Kept kept, Error *err) {
    const Job *job = work->job;
    if (run_ends_at(run, "campaign")) return true;
    Simulator *simulator = job_simulator_alone(work, NULL, err);
    if (!simulator) return false;

    TableSize size =
        table_size_expected(simulator->prior->size, simulator->n_data, job->campaign.samples, &job->train);
    size.sequential = job->campaign.rounds > 1;
    size.test /= job->campaign.rounds; /* only rows from the prior are held out */
    FitEstimate fit = fit_estimate(&job->train, size, size.sequential ? 1 : work->ranks.size);
    if (kept.model) fit.cost.core_seconds = fit.cost.training_steps = 0;
    add_cost(work, fit.cost);
    work->dry_run->training_seconds += fit.cost.core_seconds;

    const bool infers = !run_ends_at(run, "train") && !kept.posterior,
               ranks = wants_ranks(work, run) && !kept.ranks;
    const Evaluation evaluation = {evaluation_bytes(fit.most_weights),
                                   infers || ranks ? timed_evaluation_seconds(&job->train, size) : 0};
    if (infers) add_cost(work, posterior_cost(job, simulator, kept, evaluation));
    const bool ok = !ranks || estimate_ranks(work, simulator->prior, size, evaluation, err);
    job_simulator_release(work, simulator);
    return ok;
}

bool estimate_later_stages(const Work *work, const Run *run, Kept kept, Error *err) {
    return ranks_agree(work->ranks, !is_root(work->ranks) || estimate_on_root(work, run, kept, err), err);
}

bool run_estimate(const Work *work, const Run *run, const Step *campaign, Error *err) {
    Estimate *estimate = work->dry_run;
    const double before = estimate->cost.core_seconds;
    const Work resuming = without_overwriting(work);
    const bool keeps_rows = campaign->take(&resuming, run, err);
    if (!keeps_rows && !(may_replace(work, err) && campaign->take(work, run, err))) return false;
    estimate->campaign_seconds += estimate->cost.core_seconds - before;
    Kept kept = {0};
    return (!keeps_rows || !run->folder.path || check_results(work, run, &kept, err)) &&
           estimate_later_stages(work, run, kept, err);
}
