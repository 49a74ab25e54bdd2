#include "proposal.h"

#include "../experiment/fields.h"
#include "observation.h"

#include "dawn21/campaign/rounds.h"
#include "dawn21/inference/sampler.h"
#include "dawn21/nde/fit.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Likelihood whole;
    double power;
} Tempered;

static bool ask_tempered(const Likelihood *self, size_t n, const double *theta, double *log_like,
                         Error *err) {
    const Tempered *tempered = self->context;
    if (!tempered->whole.evaluate(&tempered->whole, n, theta, log_like, err)) return false;
    for (size_t i = 0; i < n; i++) log_like[i] *= tempered->power;
    return true;
}

/* From the prior times a power of the likelihood. A power under 1 keeps rows coming from the tails, and from
 * any mode that an early model underrates. */
static bool draw_from_model(const Work *work, const Run *run, Location model, size_t round, size_t n,
                            double *theta, Error *err) {
    const Job *job = work->job;
    NamedLikelihood named;
    bool ok = named_likelihood_open(&named, work, model, err);
    Fields fields = {0};
    ok = ok && fields_read(&fields, &named, job, (Location[]){run_observation(job, run)}, 1,
                           &(Risks){.settings = &job->settings}, err);
    Tempered tempered = {likelihood_of(named.likelihood, fields.values, fields.count),
                         job->campaign.tempering};
    const SamplerPlan plan = {n, job->infer.live_points, job->infer.max_evaluations,
                              seed_derive(job->campaign.seed, "round", round)};
    Posterior posterior = {0};
    ok = ok && sample_posterior(named.prior, (Likelihood){.evaluate = ask_tempered, .context = &tempered},
                                plan, &posterior, err);
    if (ok) memcpy(theta, posterior.samples, n * named.prior->size * sizeof *theta);
    posterior_free(&posterior);
    free(fields.values);
    named_likelihood_close(&named, work);
    return ok;
}

/* Applies campaign.aiming to [train]. */
static bool apply_proposal_settings(Job *job, Error *err) {
    option_text words;
    memcpy(words, job->campaign.aiming, sizeof words);
    char *rest = words;
    for (char *value; (value = strtok_r(rest, " \t", &rest));) {
        Name key;
        snprintf(key, sizeof key, "train.%s", strsep(&value, "="));
        if (!value)
            return FAIL(err, ERROR_INPUT, "campaign.aiming: %s has no value; write KEY=VALUE, with no spaces",
                        key);
        if (!settings_assign(&job->settings, key, value, err)) return FAIL_IN(err, "campaign.aiming");
    }
    bool chosen[ESTIMATOR_KINDS];
    return fit_choose(&job->train, chosen, err) || FAIL_IN(err, "campaign.aiming");
}

bool proposal_check(const Job *job, Error *err) {
    Job *proposing = job_copy(job);
    const bool ok = apply_proposal_settings(proposing, err);
    free(proposing);
    return ok;
}

Cost proposal_cost(const Job *job, const Simulator *simulator, size_t round) {
    Job *proposing = job_copy(job);
    apply_proposal_settings(proposing, &(Error){0});
    TableSize size = table_size_expected(simulator->prior->size, simulator->n_data,
                                         round_end(&job->campaign, round - 1), &proposing->train);
    size.sequential = round > 1;
    const Cost cost = fit_estimate(&proposing->train, size, 1).cost;
    free(proposing);
    return cost;
}

/* The model only serves to propose, so one left by other settings or other rows is replaced unasked. */
bool propose_round(const Work *given, const Run *run, size_t round, size_t n, double *theta, Error *err) {
    Path path = "";
    if (!run->in_memory) run_folder_round_model(&run->folder, round, path);
    const Location model = run->in_memory ? in_file(datafile_in_memory("the proposal")) : at_path(path);
    const Location database = run_database(run);
    Work work = work_copy(given);
    work.overwrite = true;
    const bool ok = apply_proposal_settings(work.job, err) &&
                    RESUME_OR_REPLACE(stage_train, &work, err, &database, 1, model) &&
                    draw_from_model(&work, run, model, round, n, theta, err);
    report_flush(&work);
    datafile_close(model.file);
    free(work.job);
    return ok || FAIL_IN(err, "proposing round %zu", round + 1);
}
