/* Whether a likelihood's posteriors are calibrated. */
#include "../experiment/data.h"
#include "../experiment/fields.h"
#include "../experiment/same_experiment.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/sbc.h"
#include "dawn21/store/provenance.h"

typedef struct {
    Location likelihood, output;
    const Location *parts; /* of the table of cases */
    int n_parts;
    NamedLikelihood named;
    Risks risks;
    SimulationTable *simulations;
    Examples cases;
} Calibration;

/* Ranks are uniform only under the prior that the rows were drawn from, so a database's own prior counts. */
static bool take_prior_of_rows(Calibration *calibration, Error *err) {
    const DataFile *file = simulation_table_file(calibration->simulations);
    if (!file || !prior_is_saved(file)) return true;
    Prior *own = prior_load(file, err);
    if (!own) return false;
    prior_free(calibration->named.prior);
    calibration->named.prior = own;
    const Prior *trained = calibration->named.model ? model_prior(calibration->named.model) : own;
    for (size_t a = 0; a < own->size; a++) {
        const double slack = 0.01 * (trained->high[a] - trained->low[a]);
        if (own->low[a] < trained->low[a] - slack || own->high[a] > trained->high[a] + slack)
            return FAIL(err, ERROR_INPUT,
                        "%s: draws %s from %g to %g, but the model was trained from %g to %g",
                        datafile_path(file), own->names[a], own->low[a], own->high[a], trained->low[a],
                        trained->high[a]);
    }
    return true;
}

/* A formula has seen no row, so every one from the prior is a case. */
static bool read_prior_rows(Calibration *calibration, size_t limit, Error *err) {
    SimulationTable *simulations = calibration->simulations;
    const NamedLikelihood *named = &calibration->named;
    if (!simulation_table_arrange(simulations, named->prior->names, named->prior->size, named->data_names,
                                  named->n_data, err))
        return false;
    const TableColumns *columns = simulation_table_columns(simulations);
    if (columns->n_theta != calibration->named.prior->size || columns->n_data != calibration->named.n_data)
        return FAIL(err, ERROR_INPUT, "%s: does not have the columns of this campaign.simulator",
                    simulation_table_path(simulations));
    size_t n = 0, *rows = NEW(simulation_table_row_count(simulations), size_t);
    for (size_t row = 0; row < simulation_table_row_count(simulations) && n < limit; row++)
        if (simulation_table_row_marked(simulations, row) &&
            simulation_table_row_from_prior(simulations, row))
            rows[n++] = row;
    const bool ok = simulation_table_read(simulations, rows, n, &calibration->cases, err);
    free(rows);
    return ok && (calibration->cases.n > 0 ||
                  FAIL(err, ERROR_INPUT, "%s: has no finished row that was drawn from the prior",
                       simulation_table_path(simulations)));
}

static bool read_cases(Calibration *calibration, int cases, Error *err) {
    const size_t limit = cases < 0 ? SIZE_MAX : (size_t)cases;
    const NamedLikelihood *named = &calibration->named;
    return named->model
               ? model_read_held_out(named->model, calibration->simulations, limit, &calibration->cases, err)
               : read_prior_rows(calibration, limit, err);
}

static bool prepare(Calibration *calibration, const Work *work, Error *err) {
    if (work->job->sbc.cases == 0)
        return FAIL(err, ERROR_INPUT, "sbc.cases is 0, so there is nothing to rank");
    if (!named_likelihood_open(&calibration->named, work, calibration->likelihood, err)) return false;
    if (is_classic(&calibration->named))
        return FAIL(err, ERROR_INPUT,
                    "%s: is a fiducial file, not a model; a classic likelihood is too slow for sbc",
                    calibration->likelihood.path);
    const Prior *prior = calibration->named.prior;
    for (size_t j = 0; j < prior->size; j++)
        if (parameter_set(&work->job->settings, prior->names[j]))
            return FAIL(err, ERROR_INPUT, "astro.%s varies from case to case, so sbc cannot hold it",
                        prior->names[j]);
    calibration->simulations = simulation_table_open(calibration->parts, calibration->n_parts, err);
    if (!calibration->simulations) return false;
    const bool derives =
        calibration->named.model && holds_spectra(simulation_table_file(calibration->simulations));
    return (!derives || use_summaries(calibration->simulations, &work->job->summary, NULL, err)) &&
           (!is_root(work->ranks) ||
            check_same_experiment(&calibration->named, simulation_table_file(calibration->simulations),
                                  &calibration->risks, err));
}

static bool check_plan(const Work *work, const Calibration *calibration, const Sbc *sbc, Error *err) {
    Cost cost;
    size_t left;
    if (!sbc_plan(sbc, &left, &cost, err) || !sbc_table_may_replace(sbc->config->table, err)) return false;
    const int unlike = sbc_parameter_unlike_prior(sbc);
    if (unlike >= 0)
        warning("%s: its values of %s are not draws from the prior, so even a perfect likelihood may fail; "
                "prior.source and prior.ranges can say where they came from",
                calibration->parts->path, sbc->prior->names[unlike]);
    if (calibration->named.model && model_is_sequential(calibration->named.model))
        warning("%s: was trained in sequential rounds for one observation. These cases come from the whole "
                "prior, so the verdicts say little about that observation's posterior",
                calibration->likelihood.path);
    cost.bytes_per_rank += calibration->named.bytes;
    if (work->dry_run && left > 0) cost.core_seconds = left * sbc_case_seconds(sbc);
    if (work->dry_run) add_cost(work, cost);
    return true;
}

static bool report_ranks(const Work *work, const Sbc *sbc, Error *err) {
    SbcTally *tally = NEW(1, SbcTally);
    const char *table = sbc->config->table;
    DataFile *file = provenance_open_at(sbc->output, SBC_KIND, err);
    bool ok = file && sbc_read(file, tally, err);
    datafile_close(file);
    if (ok && work->report) sbc_print(tally, work->report);
    ok = ok && (!*table || sbc_write_table(tally, table, err));
    free(tally);
    return ok;
}

static bool calibrate(const Work *work, const Calibration *calibration, Error *err) {
    const Ranks ranks = work->ranks;
    const NamedLikelihood *named = &calibration->named;
    const Sbc sbc = {.config = &work->job->sbc,
                     .prior = named->prior,
                     .likelihood = named->likelihood,
                     .fingerprint = named->fingerprint,
                     .cases = &calibration->cases,
                     .n_data = named->n_data,
                     .seed = work->job->campaign.seed,
                     .output = calibration->output,
                     .settings = &work->job->settings,
                     .overwrite = work->overwrite,
                     .quiet = work->quiet};
    if (!ranks_agree(ranks, !is_root(ranks) || check_plan(work, calibration, &sbc, err), err)) return false;
    if (!work->dry_run && is_root(ranks)) report_area(work, named, 1);
    return work->dry_run || (sbc_run(ranks, &sbc, err) &&
                             ranks_agree(ranks, !is_root(ranks) || report_ranks(work, &sbc, err), err));
}

bool stage_sbc(const Work *given, Location likelihood, const Location *cases, int parts, Location ranks,
               Error *err) {
    if (!require_output(given, ranks.path, err)) return false;
    const Work own = work_copy(given), *work = &own; /* its job takes on the likelihood's settings */
    Calibration calibration = {likelihood, ranks, cases, parts, .risks.settings = &work->job->settings};
    const bool prepared = prepare(&calibration, work, err);
    const bool ok = ranks_agree(work->ranks, prepared, err) && prepared &&
                    simulation_table_agree(calibration.simulations, work->ranks, err) &&
                    ranks_agree(work->ranks,
                                read_cases(&calibration, work->job->sbc.cases, err) &&
                                    take_prior_of_rows(&calibration, err),
                                err) &&
                    calibrate(work, &calibration, err);
    examples_free(&calibration.cases);
    simulation_table_close(calibration.simulations);
    named_likelihood_close(&calibration.named, work);
    free(own.job);
    return ok;
}
