/* dawn21 sbc: whether a likelihood's posteriors are calibrated. */
#include "same_experiment.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/sbc.h"

typedef struct {
    NamedLikelihood named;
    Source *source;
    Examples cases;
} Study;

/* Ranks are uniform only under the prior that the rows were drawn from, so a database's own prior counts. */
static bool take_prior_of_rows(Study *study, Error *err) {
    const DataFile *file = source_file(study->source);
    if (!file || !prior_is_saved(file)) return true;
    Prior *own = prior_load(file, err);
    if (!own) return false;
    prior_free(study->named.prior);
    study->named.prior = own;
    const Prior *trained = study->named.model ? model_prior(study->named.model) : own;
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
static bool read_prior_rows(Study *study, size_t limit, Error *err) {
    Source *source = study->source;
    const SourceColumns *columns = source_columns(source);
    if (columns->n_theta != study->named.prior->size || columns->n_data != study->named.n_data)
        return FAIL(err, ERROR_INPUT, "%s: does not have the columns of this campaign.simulator",
                    source_path(source));
    size_t n = 0, *rows = NEW(size_t, source_row_count(source));
    for (size_t row = 0; row < source_row_count(source) && n < limit; row++)
        if (source_row_marked(source, row) && source_row_from_prior(source, row)) rows[n++] = row;
    const bool ok = source_read(source, rows, n, &study->cases, err);
    free(rows);
    return ok && (study->cases.n > 0 ||
                  FAIL(err, ERROR_INPUT, "%s: has no finished row that was drawn from the prior",
                       source_path(source)));
}

static bool read_cases(Study *study, size_t limit, Error *err) {
    const NamedLikelihood *named = &study->named;
    return named->model ? model_read_held_out(named->model, study->source, limit, &study->cases, err)
                        : read_prior_rows(study, limit, err);
}

static bool prepare(Study *study, const Invocation *call, Error *err) {
    const int cases = call->job->sbc.cases;
    if (cases == 0) return FAIL(err, ERROR_INPUT, "sbc.cases is 0, so there is nothing to rank");
    if (!named_likelihood_open(&study->named, call, err)) return false;
    if (is_classic(&study->named))
        return FAIL(err, ERROR_INPUT,
                    "%s: is a fiducial file, not a model; a classic likelihood is too slow for sbc",
                    call->inputs[0]);
    if (is_root(call->ranks)) warn_of_other_settings(&study->named, &call->job->settings, call->inputs[1]);
    study->source = source_open(call->inputs + 1, call->n_inputs - 1, err);
    return study->source && read_cases(study, cases < 0 ? SIZE_MAX : (size_t)cases, err) &&
           take_prior_of_rows(study, err);
}

/* Every rank has read the rows for itself, which a running campaign could make differ. */
static bool check_same_cases(Ranks ranks, const Study *study, Error *err) {
    uint64_t own = 0;
    for (size_t i = 0; i < study->cases.n; i++) own = seed_derive(own, "row", study->cases.rows[i]);
    uint64_t roots = own;
    ranks_broadcast(ranks, &roots, sizeof roots);
    return ranks_agree(ranks,
                       own == roots || FAIL(err, ERROR_FAILED, "%s: changed while it was read; try again",
                                            source_path(study->source)),
                       err);
}

static bool check_plan(const Invocation *call, const Study *study, const Sbc *sbc, Error *err) {
    SbcCost cost;
    if (!sbc_plan(sbc, &cost, err) || !sbc_table_may_replace(sbc->config->table, err)) return false;
    const int unlike = sbc_parameter_unlike_prior(sbc);
    if (unlike >= 0)
        warning("%s: its values of %s are not draws from the prior, so even a perfect likelihood may fail; "
                "prior.source and prior.ranges can say where they came from",
                call->inputs[1], sbc->prior->names[unlike]);
    if (study->named.model && model_is_aimed(study->named.model))
        warning("%s: was trained on rows aimed at one observation. These cases come from the whole prior, so "
                "the verdicts say little about that observation's posterior",
                call->inputs[0]);
    if (call->dry_run)
        report_cost(call,
                    (Cost){study->named.bytes + cost.bytes_per_rank, cost.disk_bytes, cost.core_seconds});
    return true;
}

static bool report(const Sbc *sbc, Error *err) {
    SbcTally *tally = NEW(SbcTally, 1);
    const char *table = sbc->config->table;
    bool ok = sbc_read(sbc, tally, err);
    if (ok) sbc_print(sbc, tally, stdout);
    ok = ok && (!*table || sbc_write_table(sbc, tally, table, err));
    free(tally);
    return ok;
}

static bool calibrate(const Invocation *call, const Study *study, Error *err) {
    const Ranks ranks = call->ranks;
    const NamedLikelihood *named = &study->named;
    const Sbc sbc = {.config = &call->job->sbc,
                     .prior = named->prior,
                     .likelihood = named->likelihood,
                     .fingerprint = named->fingerprint,
                     .evaluation_seconds = named->evaluation_seconds,
                     .cases = &study->cases,
                     .n_data = named->n_data,
                     .seed = call->job->campaign.seed,
                     .path = call->output,
                     .settings = &call->job->settings,
                     .overwrite = call->overwrite,
                     .quiet = call->quiet};
    if (!ranks_agree(ranks, !is_root(ranks) || check_plan(call, study, &sbc, err), err)) return false;
    return call->dry_run ||
           (sbc_run(ranks, &sbc, err) && ranks_agree(ranks, !is_root(ranks) || report(&sbc, err), err));
}

static bool run(const Invocation *call, Error *err) {
    Study study = {0};
    const bool prepared = prepare(&study, call, err);
    const bool ok = ranks_agree(call->ranks, prepared, err) && prepared &&
                    check_same_cases(call->ranks, &study, err) && calibrate(call, &study, err);
    examples_free(&study.cases);
    source_close(study.source);
    named_likelihood_close(&study.named);
    return ok;
}

const Command sbc_command = {.name = "sbc",
                             .usage = "MODEL.h5|" EXACT_INPUT " DATABASE.h5|THETA.csv DATA.csv -o SBC.h5",
                             .summary = "ranks held-out rows in their posteriors, and judges the calibration",
                             .min_inputs = 2,
                             .max_inputs = 3,
                             .output = OUTPUT_FILE,
                             .run = run};
