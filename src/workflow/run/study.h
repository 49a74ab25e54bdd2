/* study.h: the steps of a study, and the names of its files. The steps are collective. */
#pragma once

#include "steps.h"

#include "dawn21/nde/estimator.h"

typedef struct {
    Path text;
} StudyFile;

/* study_files.c. KIND.NAME.ENDING in the run's folder, or KIND.ENDING if the name is "". */
StudyFile study_file(const Run *run, const char *kind, const char *name, const char *ending);
void study_announce(const Work *work, const char *output);
/* Samples the posterior of the mock observation, which is the fiducial file's. */
bool study_infer(const Work *work, const Run *run, const char *likelihood, const char *posterior, Error *err);

/* study_simulations.c: all that calls the simulator. */
bool study_fill_ensemble(const Work *work, const Run *run, Error *err);
bool study_summarise_ensemble(const Work *work, const Run *run, Error *err);
bool study_image_one_realisation(const Work *work, const Run *run, Error *err);
bool study_fill_database(const Work *work, const Run *run, Error *err);
bool study_fill_fine_mocks(const Work *work, const Run *run, Error *err);
bool study_sample_classics(const Work *work, const Run *run, Error *err);
/* Whether the fine mocks will have the bins of the database. */
bool study_check_fine_mocks(const Work *work, Error *err);

/* study_models.c: the learned likelihoods. */
enum { STUDY_ESTIMATORS = ESTIMATOR_MAF + 1, STUDY_PERCENTS_MAX = 16 };

typedef struct {
    Name name; /* as in the names of its files */
    EstimatorKind kind;
    int percent; /* of the training set, and of the validation set */
} StudyModel;

typedef struct { /* first one for each estimator, and then a mixture for each of study.percents */
    size_t count;
    StudyModel each[STUDY_ESTIMATORS + STUDY_PERCENTS_MAX];
} StudyModels;

bool study_list_models(const Job *job, StudyModels *models, Error *err); /* not collective */
/* The work of training that model alone. Free its job. */
Work study_work_of_model(const Work *work, const StudyModel *model);

bool study_train_estimators(const Work *work, const Run *run, Error *err);
bool study_train_on_fewer(const Work *work, const Run *run, Error *err);
bool study_sample_learned(const Work *work, const Run *run, Error *err);
bool study_calibrate(const Work *work, const Run *run, Error *err);

/* study_losses.c: writes test_losses.csv. */
bool study_score_models(const Work *work, const Run *run, Error *err);
