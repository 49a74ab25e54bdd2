#include "run_folder.h"

#include "dawn21/base/memory.h"
#include "dawn21/nde/estimator.h"
#include "dawn21/store/provenance.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(Path path, const char *folder, const char *name) {
    return snprintf(path, sizeof(Path), "%s/%s", folder, name) < PATH_MAX ? path : "";
}

/* In these patterns % stands for an estimator's name. */
static const struct {
    RunFiles group;
    const char *pattern;
} RUN_FILES[] = {
    {FILES_OF_MODEL,
     "@(posterior?(.%).@(csv|settings.h5)|sbc?(.%?(-+([0-9])|-fine)).@(h5|csv)|model.%?(-+([0-9])).h5)"},
    {FILES_OF_MODEL, "@(prediction.h5|posterior.weighted.csv|test_losses.csv)"},
    {FILES_OF_DATABASE, "@(database.h5?(.lightcones)|fine.h5|rows_+([0-9]))"},
    {FILES_OF_DATABASE, "@(model|round_+([0-9]))?(.%?(-+([0-9]))).h5?(.checkpoint)"},
    {FILES_OF_ENSEMBLE,
     "@(ensemble.h5?(.lightcones)|fiducial.h5|cube.h5|classic.%.@(csv?(.runs.h5)|settings.h5))"},
    {FILES_OF_MOCK, "@(observation.csv|observation.record.h5|truth.csv)"}};

bool is_run_file(const char *name, RunFiles groups) {
    Path general;
    snprintf(general, sizeof general, "%s", name);
    const char *middle = strchr(name, '.');
    for (EstimatorKind kind = 0; middle && kind < ESTIMATOR_KINDS; kind++) {
        const size_t length = strlen(estimator_name(kind));
        if (strncmp(middle + 1, estimator_name(kind), length) == 0)
            snprintf(general, sizeof general, "%.*s.%%%s", (int)(middle - name), name, middle + 1 + length);
    }
    for (size_t i = 0; i < COUNT_OF(RUN_FILES); i++)
        if ((groups & RUN_FILES[i].group) == RUN_FILES[i].group &&
            fnmatch(RUN_FILES[i].pattern, general, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

void run_folder_name(RunFolder *folder, const char *path) {
    *folder = (RunFolder){.path = path};
    if (!path) return;
    path_join(folder->database, path, "database.h5");
    path_join(folder->model, path, "model.h5");
    path_join(folder->checkpoint, path, "model.h5.checkpoint");
    path_join(folder->mock, path, "observation.csv");
    path_join(folder->mock_record, path, "observation.record.h5");
    path_join(folder->truth, path, "truth.csv");
    path_join(folder->posterior, path, "posterior.csv");
    path_join(folder->record, path, "posterior.settings.h5");
    path_join(folder->sbc, path, "sbc.h5");
}

void run_folder_round_model(const RunFolder *folder, size_t rounds, Path model) {
    Name name;
    snprintf(name, sizeof name, "round_%zu.h5", rounds);
    path_join(model, folder->path, name);
}

bool make_folder(const char *path, Error *err) {
    Path target;
    follow_link(path, target);
    return mkdir(target, 0777) == 0 || errno == EEXIST ||
           FAIL(err, ERROR_INPUT, "%s: %s", path, strerror(errno));
}

bool run_folder_enter(const RunFolder *folder, Lock *lock, Error *err) {
    Path subject;
    return make_folder(folder->path, err) && lock_beside(lock, path_join(subject, folder->path, "run"), err);
}

static bool move_file(const char *from, const char *name, const char *to, Error *err) {
    Path old, new;
    return rename(path_join(old, from, name), path_join(new, to, name)) == 0 || errno == ENOENT ||
           FAIL(err, ERROR_FAILED, "%s: cannot move it to %s: %s", old, to, strerror(errno));
}

/* The file `last` goes after its companions, so that after a crash the next run finishes the move. */
static bool move_files(const char *from, RunFiles companions, const char *last, const char *to, Error *err) {
    DIR *listing = opendir(from);
    if (!listing) return FAIL(err, ERROR_FAILED, "%s: %s", from, strerror(errno));
    bool ok = make_folder(to, err);
    for (const struct dirent *entry; ok && (entry = readdir(listing));)
        if (is_run_file(entry->d_name, companions) && strcmp(entry->d_name, last) != 0)
            ok = move_file(from, entry->d_name, to, err);
    closedir(listing);
    return ok && move_file(from, last, to, err);
}

bool set_aside(const char *folder, RunFiles companions, const char *name, const char *reason, Error *err) {
    Path aside, path;
    int number = 0;
    do {
        Name numbered;
        snprintf(numbered, sizeof numbered, "replaced_%d", ++number);
        path_join(aside, folder, numbered);
    } while (access(aside, F_OK) == 0);
    Lock lock = {.descriptor = -1};
    const bool ok = lock_beside(&lock, path_join(path, folder, name), err) &&
                    move_files(folder, companions, name, aside, err);
    lock_release(&lock);
    if (ok) warning("%s; it is now in %s, with what belongs to it", reason, aside);
    return ok;
}

bool set_database_aside(const char *folder, const char *database, Error reason, Error *err) {
    const char *name = path_name(database);
    const RunFiles companions = strcmp(name, "database.h5") == 0   ? FILES_OF_DATABASE
                                : strcmp(name, "ensemble.h5") == 0 ? FILES_OF_ENSEMBLE
                                                                   : 0;
    return set_aside(folder, companions, name, reason.text, err);
}

void run_folder_forget_results(const RunFolder *folder) {
    remove(folder->posterior);
    remove(folder->record);
    remove(folder->sbc);
}

void run_folder_forget_estimator(const RunFolder *folder, const char *estimator) {
    static const struct {
        const char *kind, *ending;
    } results[] = {{"posterior", "csv"}, {"posterior", "settings.h5"}, {"sbc", "h5"}, {"sbc", "csv"},
                   {"model", "h5"},      {"model", "h5.checkpoint"}};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        Name name;
        Path path;
        snprintf(name, sizeof name, "%s.%s.%s", results[i].kind, estimator, results[i].ending);
        remove(path_join(path, folder->path, name));
    }
}

int run_folder_outgrown(const RunFolder *folder, int rows) {
    Error ignored; /* what is wrong with the model is for train to say */
    int32_t rows_then = rows;
    DataFile *model = provenance_open(folder->model, "model", &ignored);
    if (model) attribute_read(model, "/", "campaign.samples", VALUE_INT32, &rows_then, &ignored);
    datafile_close(model);
    return rows_then < rows ? rows_then : 0;
}

bool run_folder_retire(const RunFolder *folder, int rows, Error *err) {
    const int rows_then = run_folder_outgrown(folder, rows);
    if (rows_then == 0) return true;
    Name name;
    Path archive;
    snprintf(name, sizeof name, "rows_%d", rows_then);
    path_join(archive, folder->path, name);
    warning("the database has grown, so the results from %d simulations move to %s", rows_then, archive);
    return move_files(folder->path, FILES_OF_MODEL, "model.h5", archive, err);
}
