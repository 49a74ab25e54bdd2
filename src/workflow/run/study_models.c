/* The steps of a study that train likelihoods, and sample and calibrate their posteriors. */
#include "study.h"

#include <stdlib.h>
#include <string.h>

static const char FINE_NAME[] = "mixture-fine";

static bool add_percent(StudyModels *models, const char *word, Error *err) {
    char *end;
    const long percent = strtol(word, &end, 10);
    if (*end || percent < 1 || percent > 99)
        return FAIL(err, ERROR_INPUT, "'%s' is not a whole number from 1 to 99", word);
    if (models->count == STUDY_ESTIMATORS + STUDY_PERCENTS_MAX)
        return FAIL(err, ERROR_INPUT, "the limit is %d of them", STUDY_PERCENTS_MAX);
    for (size_t i = 0; i < models->count; i++)
        if (models->each[i].percent == percent) return FAIL(err, ERROR_INPUT, "%s is there twice", word);
    StudyModel *model = &models->each[models->count++];
    *model = (StudyModel){.kind = ESTIMATOR_MIXTURE, .percent = (int)percent};
    snprintf(model->name, sizeof model->name, "mixture-%d", model->percent);
    return true;
}

bool study_list_models(const Job *job, StudyModels *models, Error *err) {
    models->count = STUDY_ESTIMATORS;
    for (int kind = 0; kind < STUDY_ESTIMATORS; kind++) {
        models->each[kind] = (StudyModel){.kind = kind, .percent = 100};
        snprintf(models->each[kind].name, sizeof(Name), "%s", estimator_name(kind));
    }
    StudyConfig config = job->study;
    char *rest = config.percents;
    for (const char *word; (word = strtok_r(rest, " ,\t%", &rest));)
        if (!add_percent(models, word, err)) return FAIL_IN(err, "study.percents");
    return true;
}

Work study_work_of_model(const Work *work, const StudyModel *model) {
    const Work inner = work_copy(work);
    TrainConfig *config = &inner.job->train;
    snprintf(config->estimator, sizeof config->estimator, "%s", estimator_name(model->kind));
    config->fraction *= model->percent / 100.0;
    config->validation_fraction *= model->percent / 100.0;
    return inner;
}

static bool train(const Work *work, const Run *run, const char *model, Error *err) {
    const Location database = run_database(run);
    study_announce(work, model);
    return RESUME_OR_REPLACE(stage_train, work, err, &database, 1, at_path(model));
}

/* A step may overwrite only once it has failed to resume. What came from the models that it then replaces
 * must not outlive them. */
static void forget_results(const Work *work, const Run *run, const char *name) {
    if (!work->overwrite || work->dry_run || !is_root(work->ranks)) return;
    run_folder_forget_estimator(&run->folder, name);
    remove(study_file(run, "test_losses", "", "csv").text);
}

bool study_train_estimators(const Work *work, const Run *run, Error *err) {
    const Work inner = work_copy(work);
    TrainConfig *config = &inner.job->train;
    snprintf(config->estimator, sizeof config->estimator, "all");
    snprintf(config->fiducial, sizeof config->fiducial, "%s", study_file(run, "fiducial", "", "h5").text);
    bool ok = make_way_for_models(&inner, run, err);
    if (ok) forget_results(work, run, FINE_NAME);
    ok = ok && train(&inner, run, run->folder.model, err);
    free(inner.job);
    return ok;
}

bool study_train_on_fewer(const Work *work, const Run *run, Error *err) {
    StudyModels models;
    bool ok = study_list_models(work->job, &models, err);
    for (size_t i = STUDY_ESTIMATORS; ok && i < models.count; i++) {
        const StudyModel *model = &models.each[i];
        const Work inner = study_work_of_model(work, model);
        forget_results(work, run, model->name);
        ok = train(&inner, run, study_file(run, "model", model->name, "h5").text, err);
        free(inner.job);
    }
    return ok;
}

bool study_sample_learned(const Work *work, const Run *run, Error *err) {
    for (int kind = 0; kind < STUDY_ESTIMATORS; kind++) {
        const char *name = estimator_name(kind);
        if (!study_infer(work, run, study_file(run, "model", name, "h5").text,
                         study_file(run, "posterior", name, "csv").text, err))
            return false;
    }
    return true;
}

/* Writes sbc.NAME.h5 and sbc.NAME.csv. */
static bool calibrate(const Work *work, const Run *run, const char *model, Location cases, const char *name,
                      Error *err) {
    SbcConfig *config = &work->job->sbc;
    const StudyFile ranks = study_file(run, "sbc", name, "h5");
    snprintf(config->table, sizeof config->table, "%s", study_file(run, "sbc", name, "csv").text);
    study_announce(work, ranks.text);
    return RESUME_OR_REPLACE(stage_sbc, work, err, at_path(study_file(run, "model", model, "h5").text),
                             &cases, 1, at_path(ranks.text));
}

bool study_calibrate(const Work *work, const Run *run, Error *err) {
    if (work->job->sbc.cases == 0) return true;
    const Work inner = work_copy(work);
    StudyModels models;
    bool ok = study_list_models(work->job, &models, err);
    for (size_t i = 0; ok && i < models.count; i++)
        ok = calibrate(&inner, run, models.each[i].name, run_database(run), models.each[i].name, err);
    if (ok && work->job->study.fine_mocks > 0) {
        inner.job->sbc.cases = work->job->study.fine_mocks;
        inner.job->sbc.accept_mismatch = true; /* the other grid is what this tests */
        ok = calibrate(&inner, run, "mixture", at_path(study_file(run, "fine", "", "h5").text), FINE_NAME,
                       err);
    }
    free(inner.job);
    return ok;
}
