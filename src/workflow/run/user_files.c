#include "user_files.h"

#include "../checks/operations.h"

#include "dawn21/store/provenance.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define MOCK_KIND "mock record"

/* Files record the checksum of any file that a setting names. The caller frees the job. */
static Job *job_naming_mock(const RunFolder *folder, const Job *job) {
    Job *copy = job_copy(job);
    snprintf(copy->infer.observation, sizeof copy->infer.observation, "%s", folder->mock);
    return copy;
}

bool holds_mock(const RunFolder *folder, const Job *job) {
    if (!file_exists(folder->mock)) return false;
    if (!file_exists(folder->mock_record)) /* as after a crash, just before the record */
        return file_exists(folder->truth) && file_exists(folder->database);
    Error ignored;
    Job *naming = job_naming_mock(folder, job);
    DataFile *record = provenance_open(folder->mock_record, MOCK_KIND, &ignored);
    const bool same = record && provenance_agrees(record, &naming->settings, "infer.observation", &ignored);
    datafile_close(record);
    free(naming);
    return same;
}

bool mock_record_begin(const Work *work, const RunFolder *folder, Error *err) {
    if (!work->overwrite || !file_exists(folder->mock)) return true;
    return remove(folder->mock_record) == 0 || set_aside(folder->path, FILES_OF_MOCK, "observation.csv",
                                                         "observation.csv may not be a mock", err);
}

bool mock_record_write(const RunFolder *folder, const Job *job, Error *err) {
    Job *naming = job_naming_mock(folder, job);
    DataFile *record = provenance_create(folder->mock_record, MOCK_KIND, &naming->settings, err);
    free(naming);
    return record && datafile_commit(record, true, err);
}

/* A table does not say who wrote it, so it counts as a result if what it would come from is there. */
static bool table_has_origin(const char *folder, const char *name) {
    Path path, origin;
    if (strcmp(name, "posterior.weighted.csv") == 0) name = "posterior.csv"; /* they share a record */
    if (strcmp(name, "sbc.mixture-fine.csv") == 0) name = "sbc.mixture.csv"; /* they share a model */
    const char *ending = strchr(name, '.');
    if (strncmp(name, "posterior.", 10) == 0 || strncmp(name, "sbc.", 4) == 0)
        snprintf(origin, sizeof origin, "model%.*sh5", (int)(strlen(ending) - strlen("csv")), ending);
    else
        snprintf(origin, sizeof origin, "%s", strcmp(name, "truth.csv") == 0 ? "database.h5" : "fiducial.h5");
    if (file_exists(path_join(path, folder, origin))) return true;
    snprintf(origin, sizeof origin, "%.*s.settings.h5", (int)(strlen(name) - strlen(".csv")), name);
    return file_exists(path_join(path, folder, origin));
}

static bool is_users_own(const char *folder, const char *name) {
    Path path;
    if (!file_exists(path_join(path, folder, name))) return false;
    if (has_ending(name, ".csv")) return !table_has_origin(folder, name);
    DataFile *file = datafile_open(path, &(Error){0});
    const bool ours = file && attribute_exists(file, "/", "program_version");
    datafile_close(file);
    return !ours;
}

static bool check_file(const Work *work, const RunFolder *folder, const char *name, Error *err) {
    Path path;
    path_join(path, folder->path, name);
    if (is_run_file(name, FILES_OF_MOCK) && (*work->job->infer.observation || holds_mock(folder, work->job)))
        return true;
    if (strcmp(name, "observation.csv") == 0)
        return !file_exists(path) || FAIL(err, ERROR_INPUT,
                                          "%s: is not a mock that run wrote; name it as infer.observation to "
                                          "analyse it, or move it away",
                                          path);
    /* The campaign looks at its own file first of all, and sbc at its table. */
    const bool has_own_check = strcmp(name, "database.h5") == 0 || strcmp(name, "ensemble.h5") == 0 ||
                               strcmp(name, "fine.h5") == 0 || same_file(path, work->job->sbc.table);
    if (has_own_check || !is_users_own(folder->path, name)) return true;
    error_set(err, ERROR_INPUT, "%s: has the name of a result, but is damaged or was not written by this run",
              path);
    if (work->overwrite) return work->dry_run || set_aside(folder->path, 0, name, err->text, err);
    const Error cause = *err;
    return FAIL(err, ERROR_INPUT, "%s; move it away, or give --overwrite to have it moved aside", cause.text);
}

bool check_user_files(const Work *work, const Run *run, Error *err) {
    DIR *listing = run->folder.path ? opendir(run->folder.path) : NULL;
    if (!listing) return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));)
        ok = !traits_of(run->operation)->writes(entry->d_name) || strcmp(entry->d_name, "sbc.csv") == 0 ||
             check_file(work, &run->folder, entry->d_name, err);
    closedir(listing);
    return ok;
}
