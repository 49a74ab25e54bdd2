#include "command.h"

#include "dawn21/workflow/forecast.h"
#include "dawn21/workflow/run.h"

static const char *last_stage(const Call *call) {
    return call->n_inputs ? call->inputs[0].path : NULL;
}

static bool run(const Work *work, const Call *call, Error *err) {
    return run_in_folder(work, last_stage(call), call->output.path, err);
}

static bool study(const Work *work, const Call *call, Error *err) {
    return run_study(work, last_stage(call), call->output.path, err);
}

static bool forecast(const Work *work, const Call *call, Error *err) {
    return stage_forecast(work, call->n_inputs ? call->inputs[0] : at_path(NULL), call->output, err);
}

static bool simulate(const Work *work, const Call *call, Error *err) {
    return stage_simulate(work, call->output, err);
}

static bool observe(const Work *work, const Call *call, Error *err) {
    return stage_observe(work, call->inputs[0], call->output, NULL, err);
}

static bool prior(const Work *work, const Call *call, Error *err) {
    return stage_prior(work, call->output.path, NULL, err);
}

static bool campaign(const Work *work, const Call *call, Error *err) {
    return stage_campaign(work, call->output, err);
}

static bool merge(const Work *work, const Call *call, Error *err) {
    return stage_merge(work, call->inputs, call->n_inputs, call->output, err);
}

static bool covariance(const Work *work, const Call *call, Error *err) {
    return stage_covariance(work, call->inputs[0].path, call->output.path, err);
}

static bool train(const Work *work, const Call *call, Error *err) {
    return stage_train(work, call->inputs, call->n_inputs, call->output, err);
}

static bool infer(const Work *work, const Call *call, Error *err) {
    return stage_infer(work, call->inputs[0], call->inputs + 1, call->n_inputs - 1, call->output.path, NULL,
                       err);
}

static bool sbc(const Work *work, const Call *call, Error *err) {
    return stage_sbc(work, call->inputs[0], call->inputs + 1, call->n_inputs - 1, call->output, err);
}

static bool predict(const Work *work, const Call *call, Error *err) {
    return stage_predict(work, call->inputs[0], call->output, err);
}

static bool c2st(const Work *work, const Call *call, Error *err) {
    return stage_c2st(work, call->inputs[0], call->inputs[1], &(double){0}, err);
}

static bool benchmark(const Work *work, const Call *call, Error *err) {
    return run_benchmark(work, call->output.path, err);
}

const Command COMMANDS[OPERATION_COUNT] = {
    [OPERATION_RUN] = {"[LAST_STAGE] -o FOLDER",
                       "the whole job: campaign, train, infer, sbc; run again, it does only what is left", 0,
                       1, run},
    [OPERATION_STUDY] =
        {"[LAST_STAGE] -o FOLDER",
         "like run, with all eight likelihoods and a fiducial ensemble; scripts/study also draws the report",
         0, 1, study},
    [OPERATION_FORECAST] = {"[EARLIER_FOLDER] -o FOLDER",
                            "a telescope's errors and a Fisher matrix, with no training; it can reuse an "
                            "earlier forecast's simulations",
                            0, 1, forecast},
    [OPERATION_SIMULATE] = {"-o CONE.h5", "simulate one lightcone, shared among all MPI processes", 0, 0,
                            simulate},
    [OPERATION_OBSERVE] =
        {"CONE.h5 -o POWER.csv | CONE.h5 -o CUBE.h5 | DATABASE.h5 -o OTHER.h5",
         "spectra or images of a lightcone, with noise and the wedge; or a database under another telescope",
         1, 1, observe},
    [OPERATION_PRIOR] = {"-o DRAWS.csv", "draw campaign.samples points from the prior", 0, 0, prior},
    [OPERATION_CAMPAIGN] = {"-o DATABASE.h5",
                            "run campaign.samples simulations into a database, or resume or extend one", 0, 0,
                            campaign},
    [OPERATION_MERGE] = {"DATABASE.h5... -o MERGED.h5",
                         "join the finished simulations of databases that differ only in their seeds", 1, 500,
                         merge},
    [OPERATION_COVARIANCE] =
        {"ENSEMBLE.h5 -o FIDUCIAL.h5",
         "the mean and covariance of simulations at fixed parameters, for the classic and fixed likelihoods",
         1, 1, covariance},
    [OPERATION_TRAIN] = {"DATABASE.h5 | THETA.csv DATA.csv -o MODEL.h5",
                         "fit a likelihood, posterior or ratio to simulations, or compare several", 1, 2,
                         train},
    [OPERATION_INFER] =
        {"MODEL.h5|FIDUCIAL.h5|" EXACT_INPUT " OBSERVATION.csv... -o POSTERIOR.csv",
         "sample the posterior under a learned, classic or exact likelihood, of one field or of several", 1,
         1001, infer},
    [OPERATION_SBC] =
        {"MODEL.h5|" EXACT_INPUT " DATABASE.h5|THETA.csv DATA.csv -o SBC.h5",
         "simulation-based calibration: test the posteriors on simulations that the model has not seen", 2, 3,
         sbc},
    [OPERATION_PREDICT] =
        {"POSTERIOR.csv -o PREDICTION.h5",
         "simulate samples of a posterior, for bands of the histories, luminosity functions and power", 1, 1,
         predict},
    [OPERATION_C2ST] = {"REFERENCE.csv OTHER.csv",
                        "score how well a classifier tells two sets of samples apart; 0.5 is not at all", 2,
                        2, c2st},
    [OPERATION_BENCHMARK] =
        {"--job jobs/slcp.ini -o FOLDER",
         "run a job with several numbers of simulations, and score its posteriors against the exact ones", 0,
         0, benchmark},
    [OPERATION_INFO] = {"FILE.h5 | TABLE.csv", "what a file holds, its settings, and how much is done", 1, 1,
                        show_info},
};
