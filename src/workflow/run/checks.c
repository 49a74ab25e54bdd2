#include "checks.h"

#include "../experiment/fields.h"
#include "../experiment/same_experiment.h"
#include "../experiment/simulator.h"
#include "observation.h"
#include "rounds.h"
#include "user_files.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/fiducial.h"
#include "dawn21/inference/sampler.h"
#include "dawn21/inference/sbc.h"
#include "dawn21/nde/fit.h"
#include "dawn21/prior/astro_prior.h"
#include "dawn21/store/provenance.h"
#include "dawn21/workflow/observation.h"

#include <string.h>

bool run_check_rows(const Work *work, const Run *run, Error *err) {
    const Job *job = work->job;
    if (job->campaign.simulator == SIMULATOR_OBSERVABLES)
        return FAIL(err, ERROR_INPUT,
                    "campaign.simulator is observables, whose simulations are weighted by dawn21 run");
    if (run_ends_at(run, "campaign")) return true;
    if (job->campaign.theta == THETA_FIXED)
        return FAIL(err, ERROR_INPUT,
                    "campaign.theta is fixed, so no model can learn from the simulations; use dawn21 "
                    "campaign for an ensemble");
    const TableSize size = table_size_expected(0, 0, job->campaign.samples, &job->train);
    const bool is_cut = job->train.fraction < 1 || job->train.validation_fraction < 1;
    return (size.training >= TRAINING_ROWS_MIN && size.validation >= VALIDATION_ROWS_MIN) ||
           FAIL(err, ERROR_INPUT,
                "campaign.samples = %d%s gives %zu rows for training and %zu for validation, and at least %d "
                "and %d are needed",
                job->campaign.samples,
                is_cut ? ", with this train.fraction and train.validation_fraction," : "", size.training,
                size.validation, TRAINING_ROWS_MIN, VALIDATION_ROWS_MIN);
}

static bool check_fiducial(const Job *job, size_t n_data, Error *err) {
    bool chosen[ESTIMATOR_KINDS];
    if (!fit_choose(&job->train, chosen, err)) return false;
    if (!*job->train.fiducial || !(chosen[ESTIMATOR_FIXED_VAR] || chosen[ESTIMATOR_FIXED_COV])) return true;
    DataFile *file = datafile_open(job->train.fiducial, err);
    Shape shape;
    const bool ok = file &&
                    (!attribute_exists(file, "/", "model_seed") ||
                     provenance_agrees(file, &job->settings, EXPERIMENT_KEYS, err)) &&
                    dataset_shape(file, "/covariance", &shape, err) &&
                    (shapes_equal(shape, SHAPE(n_data, n_data)) ||
                     FAIL(err, ERROR_INPUT, "%s: /covariance is %s, but there are %zu data",
                          job->train.fiducial, shape_text(shape).text, n_data));
    datafile_close(file);
    return ok || FAIL_IN(err, "train.fiducial");
}

static bool check_data(const Job *job, const Run *run, Error *err) {
    return run->operation == OPERATION_RUN ||
           (summaries_are_plain(&job->summary) && !job->infer.noise_subtracted && job->telescope.area == 0) ||
           FAIL(err, ERROR_INPUT,
                "%s takes all the spherical bins of one box, with their noise; train.data, its cuts, "
                "telescope.area and infer.noise_subtracted are for run",
                operation_name(run->operation));
}

static bool can_read(const char *path, const JobData *data, Error *err) {
    Fields fields = {0};
    Table table = {0};
    bool ok;
    if (datafile_is_hdf5(path)) {
        fields.values = NEW(data->size, double);
        ok = observation_read(at_path(path), data->size, data->names, fields.values, err);
    } else if ((ok = observation_table(at_path(path), &table, err))) {
        ok = fields_from_table(&fields, &table, data->size, data->names, err);
        table_free(&table);
    }
    free(fields.values);
    return ok;
}

static bool check_observation(const Job *job, const Simulator *simulator, const JobData *data, Error *err) {
    if (!*job->infer.observation)
        return simulator->fiducial
                   ? count_mock_fields(job, data, err) > 0
                   : FAIL(err, ERROR_INPUT,
                          "the simulator has no fiducial parameters for a mock, so set infer.observation");
    return can_read(job->infer.observation, data, err) &&
           check_observation_physics(job, job->infer.observation, err);
}

static bool check_table(const Work *work, const Run *run, Error *err) {
    const SbcConfig *config = &work->job->sbc;
    return run->operation != OPERATION_RUN || config->cases == 0 || sbc_table_may_replace(config->table, err);
}

/* A formula's prior is narrowed only when a posterior is sampled. */
static bool check_ranges(const Job *job, const Simulator *simulator, Error *err) {
    if (job->campaign.simulator == SIMULATOR_LIGHTCONE) return true;
    Prior *prior = astro_prior_replace(simulator->prior, prior_settings(job), false, err);
    prior_free(prior);
    return prior != NULL;
}

static bool check_models(const Work *work, const Run *run, const Simulator *simulator, Error *err) {
    const Job *job = work->job;
    bool chosen[ESTIMATOR_KINDS];
    if (!fit_choose(&job->train, chosen, err)) return false;
    if (run_ends_at(run, "campaign")) return true;
    const TableSize size =
        table_size_expected(simulator->prior->size, simulator->n_data, job->campaign.samples, &job->train);
    for (EstimatorKind kind = 0; kind < ESTIMATOR_KINDS; kind++)
        if (chosen[kind] && !estimator_check(fit_shape(&job->train, kind, size), err)) return false;
    return sampler_accepts(simulator->prior, err) && check_ranges(job, simulator, err);
}

static bool check_ensemble(const Work *work, const Run *run, const Simulator *simulator, Error *err) {
    if (run->operation != OPERATION_STUDY) return true;
    const size_t realisations = work->job->study.realisations, bins = simulator->n_data;
    for (const Column *column = simulator->extras.columns;
         column < simulator->extras.columns + simulator->extras.count; column++)
        if (strncmp(column->name, "/cylindrical/", 13) == 0 && shape_count(column->shape) > ENSEMBLE_BINS_MAX)
            return FAIL(err, ERROR_INPUT,
                        "telescope.cylindrical_bins gives %zu bins, and a covariance takes at most %d",
                        shape_count(column->shape), ENSEMBLE_BINS_MAX);
    return realisations > bins ||
           FAIL(err, ERROR_INPUT,
                "study.realisations is %zu, and the covariance of %zu bins takes at least %zu", realisations,
                bins, bins + 1);
}

bool run_check_job(const Work *work, const Run *run, Error *err) {
    Simulator *simulator = job_simulator(work, NULL, err);
    if (!simulator) return false;
    const Job *job = work->job;
    JobData data = {0};
    const bool ok =
        !is_root(work->ranks) ||
        (check_data(job, run, err) && job_data_open(&data, job, simulator, err) &&
         rounds_check_job(job, err) && run_check_rows(work, run, err) &&
         check_models(work, run, simulator, err) && check_ensemble(work, run, simulator, err) &&
         check_fiducial(job, simulator->n_data, err) && check_observation(job, simulator, &data, err) &&
         check_table(work, run, err) && (!work->dry_run || check_user_files(work, run, err)));
    job_data_close(&data);
    job_simulator_release(work, simulator);
    return ranks_agree(work->ranks, ok, err);
}

bool run_resumes_model(const Work *work, const Run *run) {
    const RunFolder *folder = &run->folder;
    return !work->overwrite && !run_ends_at(run, "campaign") && file_exists(folder->database) &&
           (file_exists(folder->model) || file_exists(folder->checkpoint)) &&
           !run_folder_outgrown(folder, work->job->campaign.samples);
}
