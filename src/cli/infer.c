/* dawn21 infer: the posterior of one observation. */
#include "same_experiment.h"
#include "simulator_job.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/output.h"
#include "dawn21/inference/classic.h"
#include "dawn21/inference/posterior_file.h"
#include "dawn21/store/provenance.h"

#include <math.h>

typedef struct {
    const Invocation *call;
    NamedLikelihood named;
    const char *observation_path;
    double *observation; /* on the root */
    Posterior posterior; /* on the root */
} Inference;

/* Rounds teach a model little beyond the posterior of the observation that they were aimed at. */
static void warn_of_another_aim(const NamedLikelihood *named, const Job *job, const char *observation) {
    if (!named->model || !model_is_aimed(named->model)) return;
    Job *asked = job_copy(job);
    snprintf(asked->infer.observation, sizeof asked->infer.observation, "%s", observation);
    if (!provenance_agrees(named->file, &asked->settings, "infer.observation", &(Error){0}))
        warning("%s: learned from rounds aimed at another observation than %s, so its posterior cannot be "
                "trusted",
                datafile_path(named->file), observation);
    free(asked);
}

static bool prepare(Inference *inference, Error *err) {
    const Invocation *call = inference->call;
    NamedLikelihood *named = &inference->named;
    const char *path = inference->observation_path =
        call->n_inputs > 1 ? call->inputs[1] : call->job->infer.observation;
    if (has_ending(call->output, ".h5"))
        return FAIL(err, ERROR_INPUT, "%s: a posterior is text; name it .csv, or .txt for GetDist",
                    call->output);
    if (!*path)
        return FAIL(err, ERROR_INPUT,
                    "infer needs an observation, as its second input or as infer.observation");
    if (!named_likelihood_open(named, call, err)) return false;
    named->likelihood.observation = inference->observation = NEW(double, named->n_data);
    if (!is_root(call->ranks)) return true;
    warn_of_another_aim(named, call->job, path);
    warn_of_other_settings(named, &call->job->settings, path);
    return read_matching_observation(named, path, inference->observation, err);
}

static SamplerPlan plan_of(const Job *job) {
    const InferConfig *config = &job->infer;
    return (SamplerPlan){config->samples, config->live_points, config->max_evaluations, job->campaign.seed};
}

static Classic classic_of(const Inference *inference) {
    const Invocation *call = inference->call;
    return (Classic){
        &call->job->infer, inference->named.simulator, inference->named.file, inference->observation,
        call->output,      &call->job->settings,       call->overwrite,       call->quiet};
}

static bool estimate(const Inference *inference, Error *err) {
    const NamedLikelihood *named = &inference->named;
    const SamplerPlan plan = plan_of(inference->call->job);
    const Classic classic = classic_of(inference);
    size_t saved = 0;
    if (is_classic(named) && !classic_plan(&classic, &saved, err)) return false;
    const double dim = named->prior->size, evaluations = sampler_usual_evaluations(plan);
    const double run_bytes = is_classic(named) ? sizeof(double) * evaluations * (dim + named->n_data) : 0;
    report_cost(
        inference->call,
        (Cost){.bytes_per_rank = named->bytes + 2 * run_bytes + 6 * sizeof(double) * evaluations * (dim + 1),
               .disk_bytes = 13 * dim * plan.samples + run_bytes,
               .core_seconds = fmax(evaluations - saved, 0) * named->evaluation_seconds});
    return true;
}

static bool sample(Inference *inference, Error *err) {
    const Invocation *call = inference->call;
    const NamedLikelihood *named = &inference->named;
    const SamplerPlan plan = plan_of(call->job);
    if (!is_classic(named))
        return !is_root(call->ranks) ||
               sample_posterior(named->prior, named->likelihood, plan, &inference->posterior, err);
    const Classic classic = classic_of(inference);
    Scheduler scheduler = job_scheduler(call);
    const bool ok = classic_sample(&scheduler, &classic, plan, &inference->posterior, err);
    scheduler_destroy(&scheduler);
    return ok;
}

/* Also after a failure, which such an observation may well have caused. */
static void warn_if_unfamiliar(const Inference *inference) {
    char reason[MODEL_REASON_SIZE];
    Model *model = inference->named.model;
    if (model && model_finds_unfamiliar(model, inference->observation, inference->posterior.best, reason))
        warning("%s is unlike anything in training, so its posterior cannot be trusted: %s",
                inference->observation_path, reason);
}

static bool conclude(const Inference *inference, bool sampled, Error *err) {
    const Invocation *call = inference->call;
    const Prior *prior = inference->named.prior;
    if (sampled || err->code == ERROR_FAILED) warn_if_unfamiliar(inference);
    if (!sampled || !posterior_write(&inference->posterior, prior, call->output, call->overwrite, err))
        return false;
    posterior_print(&inference->posterior, prior, stdout);
    return true;
}

static bool infer(Inference *inference, Error *err) {
    const bool root = is_root(inference->call->ranks);
    if (is_classic(&inference->named) && !job_fits(inference->call, err)) return false;
    if (inference->call->dry_run) return !root || estimate(inference, err);
    const bool sampled = sample(inference, err);
    return root ? conclude(inference, sampled, err) : sampled;
}

static bool run(const Invocation *call, Error *err) {
    Inference inference = {.call = call};
    const bool prepared = prepare(&inference, err);
    const bool ok = ranks_agree(call->ranks, prepared, err) && prepared &&
                    ranks_agree(call->ranks, infer(&inference, err), err);
    posterior_free(&inference.posterior);
    free(inference.observation);
    named_likelihood_close(&inference.named);
    return ok;
}

const Command infer_command = {
    .name = "infer",
    .usage = "MODEL.h5|FIDUCIAL.h5|" EXACT_INPUT " OBSERVATION.csv -o POSTERIOR.csv",
    .summary = "samples the posterior under a learned, classic or exact likelihood",
    .min_inputs = 1,
    .max_inputs = 2,
    .output = OUTPUT_FILE,
    .run = run};
