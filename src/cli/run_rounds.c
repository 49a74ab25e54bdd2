#include "run_rounds.h"

#include "likelihood_job.h"
#include "run_observation.h"
#include "simulator_job.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/observation.h"
#include "dawn21/inference/sampler.h"
#include "dawn21/nde/fit.h"
#include "dawn21/parallel/stop.h"

#include <string.h>

typedef struct { /* work for one rank */
    const Invocation *call;
    const RunFolder *folder;
    size_t round; /* the one to aim, from 0 */
    size_t n, n_theta;
    double *theta; /* [n][n_theta], filled on the root */
} Errand;

static bool collect(void *context, size_t task, const void *theta, const Error *failure, Error *err) {
    (void)task;
    const Errand *errand = context;
    if (failure) return FAIL(err, failure->code, "%s", failure->text);
    if (errand->n) memcpy(errand->theta, theta, errand->n * errand->n_theta * sizeof(double));
    return true;
}

static bool on_one_rank(bool (*work)(void *, size_t, void *, Error *), Errand *errand, Error *err) {
    const Tasks tasks = {.count = 1,
                         .result_bytes = errand->n * errand->n_theta * sizeof(double),
                         .work = work,
                         .collect = collect,
                         .context = errand};
    Scheduler scheduler = scheduler_create(errand->call->ranks, 1);
    const bool ok = scheduler_run(&scheduler, &tasks, err);
    scheduler_destroy(&scheduler);
    return ok;
}

static Invocation alone(const Invocation *call) {
    Invocation own = *call;
    own.ranks = ranks_of(MPI_COMM_SELF);
    return own;
}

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
static bool draw_from_model(const Errand *errand, const Invocation *call, double *theta, Error *err) {
    const Job *job = call->job;
    NamedLikelihood named;
    bool ok = named_likelihood_open(&named, call, err);
    double *observation = NEW(double, named.n_data);
    named.likelihood.observation = observation;
    Tempered tempered = {named.likelihood, job->campaign.tempering};
    const SamplerPlan plan = {errand->n, job->infer.live_points, job->infer.max_evaluations,
                              seed_derive(job->campaign.seed, "round", errand->round)};
    Posterior posterior = {0};
    ok = ok &&
         observation_read(run_observation_path(job, errand->folder), named.n_data, named.data_names,
                          observation, err) &&
         sample_posterior(named.prior, (Likelihood){.evaluate = ask_tempered, .context = &tempered}, plan,
                          &posterior, err);
    if (ok) memcpy(theta, posterior.samples, errand->n * errand->n_theta * sizeof *theta);
    posterior_free(&posterior);
    free(observation);
    named_likelihood_close(&named);
    return ok;
}

/* Applies campaign.aiming to [train]. */
static bool settle_aiming(Job *job, Error *err) {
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

bool rounds_check_job(const Job *job, Error *err) {
    Job *aiming = job_copy(job);
    const bool ok = rounds_check(&job->campaign, err) && settle_aiming(aiming, err);
    free(aiming);
    return ok;
}

/* The model only serves to aim, so one left by other settings or other rows is replaced unasked. */
static bool train_to_aim(Invocation *call, const char *database, const char *model, Error *err) {
    call->overwrite = false;
    if (call_command(call, &train_command, database, NULL, model, err)) return true;
    call->overwrite = true;
    return err->code == ERROR_INPUT && call_command(call, &train_command, database, NULL, model, err);
}

static bool aim(void *context, size_t task, void *theta, Error *err) {
    (void)task;
    const Errand *errand = context;
    Path model;
    run_folder_round_model(errand->folder, errand->round, model);
    Invocation call = alone(errand->call);
    call.job = job_copy(call.job);
    call.inputs = (const char *[]){model};
    call.n_inputs = 1;
    const bool ok = settle_aiming(call.job, err) &&
                    train_to_aim(&call, errand->folder->database, model, err) &&
                    draw_from_model(errand, &call, theta, err);
    free(call.job);
    return ok || FAIL_IN(err, "aiming round %zu", errand->round + 1);
}

static bool begin_round(const Invocation *call, const RunFolder *folder, Rounds *rounds, Error *err) {
    Errand errand = {call, folder, .round = rounds->count, .n_theta = rounds->n_theta};
    const size_t before = rounds_rows(rounds);
    errand.theta = rounds_add(rounds, &call->job->campaign);
    errand.n = rounds_rows(rounds) - before;
    if (!on_one_rank(aim, &errand, err)) return false;
    ranks_broadcast(call->ranks, errand.theta, errand.n * errand.n_theta * sizeof(double));
    return true;
}

/* Leaves campaign->overwrite set only if the database cannot be resumed, so that no other fault costs it. */
static bool resume(const Invocation *call, Campaign *campaign, Rounds *rounds, Error *err) {
    CampaignPlan plan;
    const bool resumable =
        ranks_agree(call->ranks,
                    rounds_resume(rounds, campaign->path, campaign->config, campaign->settings, err) &&
                        (!is_root(call->ranks) || campaign_plan(campaign, &plan, err)),
                    err);
    if (resumable || !call->overwrite) return resumable;
    rounds_free(rounds);
    *rounds = rounds_first(campaign->config, rounds->n_theta);
    campaign->overwrite = true;
    return true;
}

static bool simulate_round(const Invocation *call, const Scheduler *scheduler, Campaign *campaign,
                           Error *err) {
    const bool ok = job_campaign_run(call, scheduler, campaign, err);
    campaign->overwrite = false;
    return ok;
}

static bool simulate_all(const Invocation *call, const RunFolder *folder, const Scheduler *scheduler,
                         Campaign *campaign, Rounds *rounds, Error *err) {
    const size_t total = campaign->config->rounds;
    bool ok = simulate_round(call, scheduler, campaign, err) &&
              (rounds->count == total || run_observation_make(call, folder, err));
    while (ok && rounds->count < total)
        ok = stop_check(call->ranks, err) && begin_round(call, folder, rounds, err) &&
             simulate_round(call, scheduler, campaign, err);
    return ok;
}

bool rounds_simulate(const Invocation *call, const RunFolder *folder, Error *err) {
    const char *path = folder ? folder->database : NULL;
    Simulator *simulator = job_fits(call, err) ? job_simulator(call, path, err) : NULL;
    if (!simulator) return false;
    Rounds rounds = rounds_first(&call->job->campaign, simulator->prior->size);
    Campaign campaign = job_campaign(call, simulator, path);
    campaign.rounds = &rounds;
    campaign.overwrite = false;
    Scheduler scheduler = job_scheduler(call);
    const bool ok = resume(call, &campaign, &rounds, err) &&
                    (call->dry_run ? job_campaign_run(call, &scheduler, &campaign, err)
                                   : simulate_all(call, folder, &scheduler, &campaign, &rounds, err));
    simulator_destroy(simulator);
    scheduler_destroy(&scheduler);
    rounds_free(&rounds);
    return ok;
}

static bool train(void *context, size_t task, void *nothing, Error *err) {
    (void)task, (void)nothing;
    const Errand *errand = context;
    const Invocation call = alone(errand->call);
    return call_command(&call, &train_command, errand->folder->database, NULL, errand->folder->model, err);
}

bool rounds_train(const Invocation *call, const RunFolder *folder, Error *err) {
    return on_one_rank(train, &(Errand){.call = call, .folder = folder}, err);
}
