/* The posterior of one observation, or of several independent fields. */
#include "../experiment/data.h"
#include "../experiment/fields.h"
#include "../experiment/same_experiment.h"
#include "../experiment/simulator.h"
#include "posterior_record.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/output.h"
#include "dawn21/campaign/rounds.h"
#include "dawn21/inference/classic.h"
#include "dawn21/inference/held.h"
#include "dawn21/inference/posterior_file.h"
#include "dawn21/inference/sampler_timing.h"
#include "dawn21/store/provenance.h"
#include "dawn21/workflow/observation.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

typedef struct {
    const Work *work;
    Call call; /* its inputs are the likelihood and the observations */
    NamedLikelihood named;
    Held *held;
    Risks risks;
    Location observation_source; /* the first */
    Fields fields;               /* on the root; the other ranks have one of zeros */
    size_t count;                /* of posteriors: one, or both classic ones */
    char paths[CLASSICS_MAX][PATH_MAX];
    Posterior posteriors[CLASSICS_MAX]; /* on the root */
    double chi_square[CLASSICS_MAX];    /* of the classic ones' best fits */
} Inference;

static const char *const CLASSIC_NAMES[] = {
    [CLASSIC_FIXED_COV] = "fixed-cov", [CLASSIC_FIXED_VAR] = "fixed-var"};

/* A model records the values of its observation, or at least the checksum of its file. */
static bool is_observation_of_rounds(const Inference *inference) {
    const NamedLikelihood *named = &inference->named;
    const char *path = disk_path(inference->observation_source);
    Error ignored;
    Job *job = job_copy(inference->work->job);
    char *compared = job->infer.observation;
    snprintf(compared, sizeof(option_text), "%s", path ? path : "");
    if (!path)
        attribute_read_text(named->file, "/", "infer.observation", compared, sizeof(option_text), &ignored);
    const bool same_file = provenance_agrees(named->file, &job->settings, "infer.observation", &ignored);
    double *values = NEW(named->n_data, double);
    const bool has_values =
        dataset_read(named->file, ROUNDS_OBSERVATION, VALUE_DOUBLE, SHAPE(named->n_data), values, &ignored) ||
        (same_file && !path &&
         observation_read(at_path(compared), named->n_data, named->data_names, values, &ignored));
    if (has_values && job->infer.noise_subtracted)
        add_mean_noise(named->file, 1, 1, named->n_data, values, &ignored);
    const bool same = has_values ? inference->fields.count == 1 && memcmp(values, inference->fields.values,
                                                                          named->n_data * sizeof *values) == 0
                                 : same_file && path && inference->call.n_inputs <= 2;
    free(values);
    free(job);
    return same;
}

/* Sequential rounds teach a model little beyond the posterior of the observation that they were for. */
static bool check_rounds(Inference *inference, Error *err) {
    const NamedLikelihood *named = &inference->named;
    if (!named->model || !model_is_sequential(named->model) || is_observation_of_rounds(inference))
        return true;
    if (attribute_exists(named->file, "/", "infer.observation.crc32") ||
        dataset_exists(named->file, ROUNDS_OBSERVATION))
        error_set(err, ERROR_INPUT,
                  "%s: learned from sequential rounds for another observation than %s, so it has few "
                  "simulations near this one",
                  datafile_path(named->file), inference->observation_source.path);
    else if (model_proposed_fraction(named->model) < 1.0 / 3)
        return true; /* the rows from the prior serve any observation nearly as well as all would */
    else
        error_set(
            err, ERROR_INPUT,
            "%s: learned from simulations that were not drawn from the prior, and is good only for the "
            "observation that they were drawn for, which its table did not record in " ROUNDS_OBSERVATION,
            datafile_path(named->file));
    return risk_accepted(&inference->risks, "infer.accept_extrapolation", err);
}

/* --set astro.e0=0.7 is short for infer.hold = e0 0.7. In a job file, which `run` and `simulate` read as
 * well, the same key is the truth of the mock observation. */
static bool hold_parameters(Inference *inference, Error *err) {
    Job *job = inference->work->job;
    const Prior *prior = inference->named.prior;
    char *list = job->infer.hold;
    for (size_t j = 0; j < prior->size; j++) {
        const Setting *setting = parameter_set(&job->settings, prior->names[j]);
        if (!setting) continue;
        option_text value;
        option_format(setting->option, setting->value, value);
        const size_t used = strlen(list);
        snprintf(list + used, sizeof(option_text) - used, "%s%s %.32s", used ? ", " : "",
                 setting->option->name, value);
    }
    inference->held = held_create(prior, list, err);
    return inference->held || FAIL_IN(err, "holding %.200s", list);
}

/* Both classic posteriors go beside the output: classic.csv gives classic.fixed-cov.csv. */
static bool name_outputs(Inference *inference, Error *err) {
    const Work *work = inference->work;
    const size_t count = inference->count =
        is_classic(&inference->named) ? classic_count(&work->job->infer) : 1;
    for (size_t i = 0; inference->call.output.path && i < count; i++) {
        char *path = inference->paths[i];
        if (count == 1)
            snprintf(path, PATH_MAX, "%s", inference->call.output.path);
        else
            name_beside(path, inference->call.output.path,
                        has_ending(inference->call.output.path, ".txt") ? ".txt" : ".csv", CLASSIC_NAMES[i]);
        if (!check_not_input(work, &inference->call, path, "", err) ||
            !posterior_record_may_write(work, &inference->call, path, err))
            return false;
    }
    return true;
}

static bool prepare(Inference *inference, Error *err) {
    const Work *work = inference->work;
    NamedLikelihood *named = &inference->named;
    const Location source = inference->observation_source;
    if (has_ending(inference->call.output.path, ".h5"))
        return FAIL(err, ERROR_INPUT, "%s: a posterior is text; name it .csv, or .txt for GetDist",
                    inference->call.output.path);
    if (!*source.path)
        return FAIL(err, ERROR_INPUT,
                    "infer needs an observation, as its second input or as infer.observation");
    if (!named_likelihood_open(named, work, inference->call.inputs[0], err) ||
        !hold_parameters(inference, err) || !name_outputs(inference, err))
        return false;
    Fields *fields = &inference->fields;
    const int n_sources = inference->call.n_inputs > 1 ? inference->call.n_inputs - 1 : 1;
    if (!is_root(work->ranks))
        *fields = (Fields){1, NEW(named->n_data, double)};
    else if (!fields_read(fields, named, work->job, inference->call.inputs + 1, n_sources, &inference->risks,
                          err) ||
             !check_rounds(inference, err))
        return false;
    named->likelihood = likelihood_of(named->likelihood, fields->values, fields->count);
    return true;
}

SamplerPlan infer_sampler_plan(const Job *job) {
    const InferConfig *config = &job->infer;
    return (SamplerPlan){config->samples, config->live_points, config->max_evaluations, job->campaign.seed};
}

static Classic classic_of(Inference *inference) {
    const Work *work = inference->work;
    return (Classic){.config = &work->job->infer,
                     .simulator = is_classic(&inference->named)
                                      ? held_simulator(inference->held, inference->named.simulator)
                                      : NULL,
                     .fiducial = inference->named.file,
                     .observation = inference->fields.values,
                     .chi_square = inference->chi_square,
                     .posterior_path = inference->call.output.path ? inference->paths[0] : NULL,
                     .settings = &work->job->settings,
                     .overwrite = work->overwrite,
                     .quiet = work->quiet};
}

static double seconds_left(Inference *inference, SamplerPlan plan, double simulations_left) {
    const double BUDGET = 3, START_AND_FILES = 0.04; /* [s] */
    const NamedLikelihood *named = &inference->named;
    if (is_classic(named))
        return simulations_left > 0 ? simulations_left * simulator_seconds(named->simulator) : 0;
    return START_AND_FILES + sampling_seconds(held_prior(inference->held),
                                              held_likelihood(inference->held, named->likelihood), plan,
                                              BUDGET);
}

static bool estimate(Inference *inference, Error *err) {
    const NamedLikelihood *named = &inference->named;
    const SamplerPlan plan = infer_sampler_plan(inference->work->job);
    const Classic classic = classic_of(inference);
    size_t saved = 0;
    if (is_classic(named) && !classic_plan(&classic, &saved, err)) return false;
    const double dim = held_prior(inference->held)->size,
                 evaluations = sampler_usual_evaluations(plan, inference->count);
    const double run_bytes = is_classic(named) ? sizeof(double) * evaluations * (dim + named->n_data) : 0;
    add_cost(inference->work, (Cost){.bytes_per_rank = named->bytes + 2 * run_bytes +
                                                       6 * sizeof(double) * evaluations * (dim + 1),
                                     .disk_bytes = 13 * dim * plan.samples * inference->count + run_bytes,
                                     .core_seconds = seconds_left(inference, plan, evaluations - saved)});
    return true;
}

static bool sample(Inference *inference, Error *err) {
    const Work *work = inference->work;
    const NamedLikelihood *named = &inference->named;
    const SamplerPlan plan = infer_sampler_plan(work->job);
    if (!is_classic(named))
        return !is_root(work->ranks) || sample_posterior(held_prior(inference->held),
                                                         held_likelihood(inference->held, named->likelihood),
                                                         plan, inference->posteriors, err);
    const Classic classic = classic_of(inference);
    Scheduler scheduler = job_scheduler(work);
    const bool ok = classic_sample(&scheduler, &classic, plan, inference->posteriors, err);
    scheduler_destroy(&scheduler);
    return ok;
}

static bool has_own_prior(const Inference *inference) {
    return prior_fingerprint(held_prior(inference->held)) ==
           prior_fingerprint(model_prior(inference->named.model));
}

/* The model flags a few true fields in a thousand, so one in twenty of many may pass. */
static bool finds_unfamiliar(const Inference *inference, const double *best, char reason[MODEL_REASON_SIZE]) {
    const Fields *fields = &inference->fields;
    size_t flagged = 0;
    for (size_t f = 0; f < fields->count; f++) {
        char own[MODEL_REASON_SIZE];
        const double *values = fields->values + f * inference->named.n_data;
        if (!model_finds_unfamiliar(inference->named.model, values, best, own) || flagged++ > 0) continue;
        const int start =
            fields->count > 1 ? snprintf(reason, MODEL_REASON_SIZE, "in field %zu, ", f + 1) : 0;
        snprintf(reason + start, MODEL_REASON_SIZE - start, "%s", own);
    }
    return flagged > (fields->count + 10) / 20;
}

/* A bad fit under another prior may be that prior's doing, so the observation is then judged under the
 * model's own. */
static bool is_unfamiliar(const Inference *inference, char reason[MODEL_REASON_SIZE]) {
    const NamedLikelihood *named = &inference->named;
    double *best = held_fill_in(inference->held, inference->posteriors[0].best, 1);
    const bool unfamiliar = finds_unfamiliar(inference, best, reason);
    free(best);
    if (!unfamiliar || has_own_prior(inference)) return unfamiliar;
    Posterior own;
    sample_posterior(model_prior(named->model), named->likelihood, infer_sampler_plan(inference->work->job),
                     &own, &(Error){0});
    posterior_free(&own);
    return finds_unfamiliar(inference, own.best, reason);
}

/* Far beyond what the model seed's own cosmic variance, or a noisy covariance, would explain. */
static bool fits_badly(const Inference *inference, char reason[MODEL_REASON_SIZE]) {
    const double chi_square = gsl_stats_max(inference->chi_square, 1, inference->count);
    snprintf(reason, MODEL_REASON_SIZE,
             "the best fit has a chi-square of %.4g for %zu bins, as it may if the units differ", chi_square,
             inference->named.n_data);
    return chi_square > 10 * (inference->named.n_data + 2.0);
}

static bool check_familiar(Inference *inference, Error *err) {
    char reason[MODEL_REASON_SIZE];
    const bool learned = inference->named.model;
    if (!(learned ? is_unfamiliar : fits_badly)(inference, reason)) return true;
    Error cause;
    error_set(&cause, ERROR_INPUT, "%s is unlike anything %s, so its posterior cannot be trusted: %s",
              inference->observation_source.path, learned ? "in training" : "simulated", reason);
    if (risk_accepted(&inference->risks, "infer.accept_unfamiliar", &cause)) return true;
    *err = cause;
    return false;
}

static bool check_within_training_set(Inference *inference, Error *err) {
    const NamedLikelihood *named = &inference->named;
    const Posterior *posterior = inference->posteriors;
    if (!named->model) return true;
    char reason[MODEL_REASON_SIZE];
    double *samples = held_fill_in(inference->held, posterior->samples, posterior->n);
    const bool outside =
        model_extrapolates(named->model, samples, posterior->n, has_own_prior(inference), reason);
    free(samples);
    if (!outside) return true;
    error_set(err, ERROR_INPUT,
              "%s: the posterior lies where the training set has no simulation, so the model only guesses "
              "there: %s. Train under a prior that covers it",
              datafile_path(named->file), reason);
    return risk_accepted(&inference->risks, "infer.accept_extrapolation", err);
}

typedef struct {
    size_t members;              /* 0 unless the evidence is that of a learned likelihood */
    double low, high, deviation; /* of their own log evidences; the last is NaN without an ensemble */
} EvidenceSpread;

static EvidenceSpread evidence_spread(const Inference *inference) {
    Model *model = inference->named.model;
    const Posterior *posterior = inference->posteriors;
    const size_t members = model && !isnan(posterior->log_evidence) ? model_member_count(model) : 0;
    if (inference->fields.count > 1) return (EvidenceSpread){members > 0, .deviation = NAN};
    if (members < 2) return (EvidenceSpread){members, .deviation = NAN};
    double log_ratios[MEMBERS_MAX],
        *samples = held_fill_in(inference->held, posterior->samples, posterior->n);
    model_member_evidences(model, inference->fields.values, samples, fmin(posterior->n, 2048), log_ratios);
    free(samples);
    return (EvidenceSpread){members, posterior->log_evidence + gsl_stats_min(log_ratios, 1, members),
                            posterior->log_evidence + gsl_stats_max(log_ratios, 1, members),
                            gsl_stats_sd(log_ratios, 1, members)};
}

static void report_caveats(const Inference *inference, EvidenceSpread spread) {
    const Work *work = inference->work;
    const char *hold = work->job->infer.hold;
    report_area(work, &inference->named, inference->fields.count);
    if (*hold) report(work, "held: %s\n", hold);
    if (spread.members == 1)
        report(
            work,
            "The evidence's error is the sampler's alone. It leaves out that of training, which can exceed "
            "1; train.ensemble shows it for one field.\n");
    if (spread.members > 1)
        report(work,
               "ensemble spread of the evidence: +- %.3f, as its %zu members alone give %.3f to %.3f\n"
               "The first error is the sampler's alone. Both leave out errors that the members share, from "
               "having one training set.\n",
               spread.deviation, spread.members, spread.low, spread.high);
    if (is_classic(&inference->named))
        report(
            work,
            "The evidence's error is the sampler's alone. It leaves out those of the covariance and of the "
            "model seed.\n");
    if (*inference->risks.accepted) report(work, "accepted risks: %s\n", inference->risks.accepted);
}

static void hand_over(Inference *inference, EvidenceSpread spread, Inferred *inferred) {
    *inferred = (Inferred){inference->count, .prior = prior_copy(held_prior(inference->held)),
                           .log_evidence_spread = spread.deviation};
    snprintf(inferred->accepted_risks, sizeof inferred->accepted_risks, "%s", inference->risks.accepted);
    for (size_t i = 0; i < inference->count; i++) {
        Posterior *posterior = &inference->posteriors[i];
        table_round(posterior->samples, posterior->n, posterior->n_theta);
        inferred->posteriors[i] = *posterior;
        *posterior = (Posterior){0};
    }
}

void inferred_free(Inferred *inferred) {
    for (size_t i = 0; i < inferred->count; i++) posterior_free(&inferred->posteriors[i]);
    prior_free(inferred->prior);
    *inferred = (Inferred){0};
}

static bool conclude(Inference *inference, bool sampled, Inferred *inferred, Error *err) {
    const Work *work = inference->work;
    const Prior *prior = held_prior(inference->held);
    /* An unfamiliar observation may well be why the sampler failed. */
    if (!sampled && err->code != ERROR_FAILED) return false;
    if (!check_familiar(inference, err) || !sampled || !check_within_training_set(inference, err))
        return false;
    const EvidenceSpread spread = evidence_spread(inference);
    for (size_t i = 0; i < inference->count && i < CLASSICS_MAX; i++) {
        const Posterior *posterior = &inference->posteriors[i];
        const PosteriorRecord record = {&work->job->settings,
                                        &inference->named,
                                        inference->observation_source.path,
                                        posterior,
                                        spread.deviation,
                                        &inference->risks,
                                        inference->fields.count *
                                            field_of_view(inference->named.file, work->job).area};
        const char *path = inference->paths[i];
        if (*path && !(posterior_write(posterior, prior, path, work->overwrite, err) &&
                       posterior_record_write(&record, path, err)))
            return false;
        if (inference->count > 1) report(work, "%s:\n", *path ? path : CLASSIC_NAMES[i]);
        if (work->report) posterior_print(posterior, prior, work->report);
    }
    report_caveats(inference, spread);
    if (inferred) hand_over(inference, spread, inferred);
    return true;
}

static bool infer(Inference *inference, Inferred *inferred, Error *err) {
    const bool root = is_root(inference->work->ranks);
    if (is_classic(&inference->named) && !job_fits(inference->work, err)) return false;
    if (inference->work->dry_run) return !root || estimate(inference, err);
    const bool sampled = sample(inference, err);
    return root ? conclude(inference, sampled, inferred, err) : sampled;
}

bool stage_infer(const Work *given, Location likelihood, const Location *observations, int count,
                 const char *path, Inferred *inferred, Error *err) {
    const Work own = work_copy(given), *work = &own; /* its job takes on the likelihood's settings */
    Location *inputs = NEW(2 + count, Location);
    inputs[0] = likelihood, inputs[1] = at_path(work->job->infer.observation);
    for (int i = 0; i < count; i++) inputs[1 + i] = observations[i];
    Inference inference = {work,
                           {OPERATION_INFER, inputs, 1 + count, at_path(path)},
                           .observation_source = inputs[1],
                           .risks.settings = &work->job->settings};
    const bool prepared = prepare(&inference, err);
    const bool ok = ranks_agree(work->ranks, prepared, err) && prepared &&
                    ranks_agree(work->ranks, infer(&inference, inferred, err), err);
    for (size_t i = 0; i < inference.count; i++) posterior_free(&inference.posteriors[i]);
    free(inference.fields.values);
    free(inputs);
    held_free(inference.held);
    named_likelihood_close(&inference.named, work);
    free(own.job);
    return ok;
}
