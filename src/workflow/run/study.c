/* Every result behind the figures of Prelogovic & Mesinger (2023), as the stages in turn. */
#include "study.h"

#include "../experiment/simulator.h"
#include "checks.h"
#include "dry_run.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/classic.h"

/* All that calls the simulator belongs to "campaign", which is the stage that gets a cluster's many nodes. */
static const Step STEPS[] = {{"campaign", study_fill_ensemble},
                             {"campaign", study_summarise_ensemble},
                             {"campaign", study_image_one_realisation},
                             {"campaign", study_fill_database},
                             {"campaign", study_fill_fine_mocks},
                             {"campaign", study_sample_classics},
                             {"train", study_train_estimators},
                             {"train", study_train_on_fewer},
                             {"train", study_score_models},
                             {"infer", study_sample_learned},
                             {"sbc", study_calibrate},
                             {0}};

static bool check_job(const Job *job, Error *err) {
    const char *key = job->campaign.simulator != SIMULATOR_LIGHTCONE ? "campaign.simulator"
                      : job->campaign.theta != THETA_PRIOR           ? "campaign.theta"
                      : job->campaign.rounds > 1                     ? "campaign.rounds"
                      : job->train.method != METHOD_LIKELIHOOD       ? "train.method"
                      : *job->infer.observation                      ? "infer.observation"
                                                                     : NULL;
    return !key ||
           FAIL(err, ERROR_INPUT,
                "%s must keep its default: the study compares likelihoods on mock lightcones from the prior",
                key);
}

/* They share one simulator, whose prior and telescope take a second to make. */
static bool estimate_models(const Work *work, const Run *run, Error *err) {
    StudyModels models;
    Work sharing = *work;
    bool ok =
        study_list_models(work->job, &models, err) && (sharing.simulator = job_simulator(work, NULL, err));
    for (size_t i = 0; ok && i < models.count; i++) {
        const Work inner = study_work_of_model(&sharing, &models.each[i]);
        ok =
            estimate_later_stages(&inner, run, (Kept){.mock = true, .posterior = i >= STUDY_ESTIMATORS}, err);
        free(inner.job);
    }
    job_simulator_release(work, sharing.simulator);
    return ok;
}

/* Of the whole study, from the start. */
static bool estimate(const Work *work, const Run *run, Error *err) {
    if (!estimate_models(work, run, err)) return false;
    const Job *job = work->job;
    const SamplerPlan plan = {.samples = job->infer.samples, .live_points = job->infer.live_points};
    const Work inner = work_copy(work);
    const double later_stages = work->dry_run->cost.core_seconds;
    inner.job->campaign.samples += job->study.realisations;
    if (job->study.classic) inner.job->campaign.samples += sampler_usual_evaluations(plan, CLASSICS_MAX);
    const Run nowhere = run_describe(OPERATION_STUDY, NULL, NULL);
    const bool ok = stage_campaign(&inner, at_path(NULL), err) && study_fill_fine_mocks(work, &nowhere, err);
    work->dry_run->campaign_seconds += work->dry_run->cost.core_seconds - later_stages;
    free(inner.job);
    return ok;
}

/* For a dry run: whether the simulations and the models in the folder can be resumed. */
static bool check_folder(const Work *work, const Run *run, Error *err) {
    if (!run->folder.path) return true;
    Work check = *work;
    check.dry_run = &(Estimate){.only_checks = true};
    bool has_models = run_resumes_model(work, run) && file_exists(study_file(run, "fiducial", "", "h5").text);
    ranks_broadcast(work->ranks, &has_models, sizeof has_models);
    return study_fill_ensemble(&check, run, err) && study_fill_database(&check, run, err) &&
           study_fill_fine_mocks(&check, run, err) &&
           (!has_models || study_train_estimators(&check, run, err));
}

static bool check_fewer_simulations(const Work *work, const Run *run, Error *err) {
    StudyModels models;
    bool ok = study_list_models(work->job, &models, err);
    for (size_t i = STUDY_ESTIMATORS; ok && i < models.count; i++) {
        const Work inner = study_work_of_model(work, &models.each[i]);
        ok = run_check_rows(&inner, run, err) ||
             FAIL_IN(err, "study.percents has the study train on %d%% of the simulations",
                     models.each[i].percent);
        free(inner.job);
    }
    return ok;
}

static bool check_stages(const Work *work, const Run *run, Error *err) {
    const Work inner = work_copy(work);
    TrainConfig *config = &inner.job->train;
    snprintf(config->estimator, sizeof config->estimator, "all");
    *config->fiducial = 0;
    const bool ok = run_check_job(&inner, run, err) && check_fewer_simulations(work, run, err) &&
                    study_check_fine_mocks(work, err);
    free(inner.job);
    return ok;
}

bool run_study(const Work *given, const char *last_stage, const char *folder, Error *err) {
    if (!require_output(given, folder, err)) return false;
    const Work work = work_of_stages(given);
    const Run run = run_describe(OPERATION_STUDY, last_stage, folder);
    const bool ok = steps_check(&run, STEPS, err) && check_job(work.job, err) &&
                    check_stages(&work, &run, err) &&
                    (work.dry_run ? check_folder(&work, &run, err) && estimate(&work, &run, err)
                                  : steps_take(&work, &run, STEPS, err));
    free(work.job);
    return ok;
}
