/* The steps of a study that call the simulator. */
#include "study.h"

#include "../experiment/simulator.h"

#include "dawn21/inference/classic.h"

#include <math.h>
#include <stdlib.h>

static bool simulate(const Work *work, const char *database, Error *err) {
    study_announce(work, database);
    return RESUME_OR_REPLACE(stage_campaign, work, err, at_path(database));
}

bool study_fill_database(const Work *work, const Run *run, Error *err) {
    return simulate(work, run->folder.database, err);
}

bool study_fill_ensemble(const Work *work, const Run *run, Error *err) {
    const Work inner = work_copy(work);
    CampaignConfig *config = &inner.job->campaign;
    config->theta = THETA_FIXED;
    config->samples = work->job->study.realisations;
    config->seed = seed_derive(config->seed, "ensemble", 0); /* the mock shares no seed with a training row */
    snprintf(config->lightcones, sizeof config->lightcones, "0");
    const bool ok = simulate(&inner, study_file(run, "ensemble", "", "h5").text, err);
    free(inner.job);
    return ok;
}

bool study_summarise_ensemble(const Work *work, const Run *run, Error *err) {
    const StudyFile ensemble = study_file(run, "ensemble", "", "h5"),
                    fiducial = study_file(run, "fiducial", "", "h5");
    study_announce(work, fiducial.text);
    return RESUME_OR_REPLACE(stage_covariance, work, err, ensemble.text, fiducial.text);
}

/* A cube cannot be resumed, and takes little time. */
bool study_image_one_realisation(const Work *work, const Run *run, Error *err) {
    const StudyFile cone = study_file(run, "ensemble.h5.lightcones/row_0", "", "h5"),
                    cube = study_file(run, "cube", "", "h5");
    Work replacing = *work;
    replacing.overwrite = true;
    study_announce(work, cube.text);
    return stage_observe(&replacing, at_path(cone.text), at_path(cube.text), NULL, err);
}

/* Draws from the prior, on cells half as wide. A chunk is a whole number of cells deep, so it is given the
 * depth that it has on the coarse grid. Free the job. */
static Work work_of_fine_mocks(const Work *work) {
    const Work inner = work_copy(work);
    Job *job = inner.job;
    const double cell = job->signal.box.length / job->signal.box.cells; /* [Mpc] */
    job->telescope.chunk_mpc = cell * rint(job->telescope.chunk_mpc / cell);
    job->signal.box.cells *= 2;
    job->campaign.samples = job->study.fine_mocks;
    job->campaign.seed = seed_derive(job->campaign.seed, "fine", 0);
    job->campaign.modes = false;
    *job->campaign.lightcones = 0;
    return inner;
}

bool study_fill_fine_mocks(const Work *work, const Run *run, Error *err) {
    if (work->job->study.fine_mocks == 0) return true;
    const Work inner = work_of_fine_mocks(work);
    const bool ok = simulate(&inner, run->folder.path ? study_file(run, "fine", "", "h5").text : NULL, err);
    free(inner.job);
    return ok;
}

static bool count_bins(const Work *work, size_t *bins, Error *err) {
    Simulator *simulator = job_simulator(work, NULL, err);
    if (!simulator) return false;
    *bins = simulator->n_data;
    job_simulator_release(work, simulator);
    return true;
}

bool study_check_fine_mocks(const Work *work, Error *err) {
    if (work->job->study.fine_mocks == 0) return true;
    const Work inner = work_of_fine_mocks(work);
    size_t coarse, fine;
    const bool ok = count_bins(work, &coarse, err) && count_bins(&inner, &fine, err) &&
                    (fine == coarse || FAIL(err, ERROR_INPUT,
                                            "cells half as wide fill %zu bins, and the job's own %zu; raise "
                                            "box.cells or lower telescope.k_max",
                                            fine, coarse));
    free(inner.job);
    return ok || FAIL_IN(err, "study.fine_mocks");
}

bool study_sample_classics(const Work *work, const Run *run, Error *err) {
    if (!work->job->study.classic) return true;
    const Work inner = work_copy(work);
    inner.job->infer.classic = CLASSIC_BOTH;
    const bool ok = study_infer(&inner, run, study_file(run, "fiducial", "", "h5").text,
                                study_file(run, "classic", "", "csv").text, err);
    free(inner.job);
    return ok;
}
