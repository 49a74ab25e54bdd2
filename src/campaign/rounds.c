#include "dawn21/campaign/rounds.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/output.h"
#include "dawn21/campaign/database.h"
#include "dawn21/store/provenance.h"

#include <string.h>

enum { FIRST_ROUND_MIN = 30 }; /* rows: the fewest that train accepts */

bool rounds_check(const CampaignConfig *config, Error *err) {
    if (config->rounds == 1) return true;
    if (config->theta == THETA_FIXED)
        return FAIL(err, ERROR_INPUT,
                    "campaign.rounds is %d, but campaign.theta = fixed leaves nothing to propose",
                    config->rounds);
    return round_end(config, 0) >= FIRST_ROUND_MIN ||
           FAIL(err, ERROR_INPUT,
                "campaign.rounds is %d, which leaves the first round %zu of the %d campaign.samples, and it "
                "needs %d",
                config->rounds, round_end(config, 0), config->samples, FIRST_ROUND_MIN);
}

size_t round_end(const CampaignConfig *config, size_t round) {
    return config->samples * (round + 1) / config->rounds;
}

Rounds rounds_first(const CampaignConfig *config, size_t n_theta) {
    return (Rounds){.count = 1, .ends = {round_end(config, 0)}, .n_theta = n_theta};
}

void rounds_free(Rounds *rounds) {
    free(rounds->observation);
    free(rounds->theta);
}

static size_t proposed_rows(const Rounds *rounds) {
    return rounds_rows(rounds) - rounds->ends[0];
}

double *rounds_add(Rounds *rounds, const CampaignConfig *config) {
    const size_t known = proposed_rows(rounds) * rounds->n_theta;
    rounds->ends[rounds->count] = round_end(config, rounds->count);
    rounds->count++;
    double *theta = NEW(proposed_rows(rounds) * rounds->n_theta, double);
    if (known) memcpy(theta, rounds->theta, known * sizeof *theta);
    free(rounds->theta);
    rounds->theta = theta;
    return theta + known;
}

const double *rounds_theta(const Rounds *rounds, size_t row) {
    if (!rounds || row < rounds->ends[0]) return NULL;
    return rounds->theta + (row - rounds->ends[0]) * rounds->n_theta;
}

bool rounds_save(const Rounds *rounds, DataFile *database, Error *err) {
    return rounds->count == 1 ||
           (dataset_write(database, ROUNDS_GROUP "/end", "rows", VALUE_UINT64, SHAPE(rounds->count),
                          rounds->ends, err) &&
            dataset_write(database, ROUNDS_GROUP "/theta", "as in the settings", VALUE_DOUBLE,
                          SHAPE(proposed_rows(rounds), rounds->n_theta), rounds->theta, err) &&
            (!rounds->observation || dataset_write(database, ROUNDS_OBSERVATION, "as /data", VALUE_DOUBLE,
                                                   SHAPE(rounds->n_data), rounds->observation, err)));
}

/* The rounds that have begun must be the first of those that the settings give. */
static bool read_ends(Rounds *rounds, const DataFile *file, const CampaignConfig *config, Error *err) {
    Shape shape;
    if (!dataset_shape(file, ROUNDS_GROUP "/end", &shape, err)) return false;
    const size_t begun = shape_count(shape);
    if (begun > (size_t)config->rounds)
        return FAIL(err, ERROR_INPUT, "%s: has %zu rounds, and campaign.rounds asks for only %d",
                    datafile_path(file), begun, config->rounds);
    size_t ends[ROUNDS_MAX];
    if (!dataset_read(file, ROUNDS_GROUP "/end", VALUE_UINT64, SHAPE(begun), ends, err)) return false;
    for (size_t round = 0; round < begun; round++)
        if (ends[round] != round_end(config, round))
            return FAIL(
                err, ERROR_INPUT,
                "%s: its round %zu ends at row %zu, but campaign.samples and campaign.rounds now give "
                "%zu; to add rounds, raise the two in proportion",
                datafile_path(file), round + 1, ends[round], round_end(config, round));
    memcpy(rounds->ends, ends, begun * sizeof *ends);
    rounds->count = begun ? begun : 1;
    return true;
}

static bool read_theta(Rounds *rounds, const DataFile *file, Error *err) {
    const Shape shape = SHAPE(proposed_rows(rounds), rounds->n_theta);
    rounds->theta = NEW(shape_count(shape), double);
    return dataset_read(file, ROUNDS_GROUP "/theta", VALUE_DOUBLE, shape, rounds->theta, err);
}

static bool check_proposals(const DataFile *file, const Settings *settings, Error *err) {
    if (!provenance_agrees(
            file, settings,
            "campaign.simulator prior. constraints. astro. infer.observation campaign.tempering "
            "campaign.aiming infer.live_points",
            err))
        return false;
    Error difference;
    return provenance_agrees(file, settings, "train. -train.checkpoint_seconds", &difference) ||
           FAIL(err, ERROR_INPUT,
                "%s, and that guided its later rounds (dawn21 train fits another model to the same "
                "simulations)",
                difference.text);
}

bool rounds_resume(Rounds *rounds, Location database, const CampaignConfig *config, const Settings *settings,
                   Error *err) {
    if (!location_exists(database)) return true;
    DataFile *file = provenance_open_at(database, DATABASE_KIND, err);
    const bool ok = file && (!dataset_exists(file, ROUNDS_GROUP "/end") ||
                             (check_proposals(file, settings, err) && read_ends(rounds, file, config, err) &&
                              read_theta(rounds, file, err)));
    datafile_close(file);
    return ok || provenance_refuse(err);
}
