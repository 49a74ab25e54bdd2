#include "hdf5_private.h"

#include "dawn21/base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void handle_release(const hid_t *id) {
    if (*id > 0) H5Idec_ref(*id);
}

/* Failures are reported through Error, so HDF5 must not print its own trace. Nor may it tidy up at exit, or
 * in MPI_Finalize as it does when it starts after MPI: after a close that failed on a full disk, that
 * crashes. */
void datafile_take_over_hdf5(void) {
    H5dont_atexit();
    H5Eset_auto(H5E_DEFAULT, NULL, NULL);
}

hid_t access_create(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Writers hold locks of their own. HDF5's would shut out readers, and fail on many cluster disks. */
    H5Pset_file_locking(access, false, true);
    /* HDF5 refuses to open a file with and without locks through one driver, and h5py may share our HDF5. So
     * we take another driver than h5py's: with nothing to log, this one reads and writes as the default does.
     */
    H5Pset_fapl_log(access, NULL, 0, 0);
    /* Without a sieve buffer a write reaches the file at once, so its failure is seen at once. */
    H5Pset_sieve_buf_size(access, 0);
    return access;
}

typedef struct { /* why HDF5's last call failed */
    bool truncated;
    char text[sizeof(Error)];
} Cause;

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *context) {
    if (depth > 0) return 0;
    Cause *cause = context;
    cause->truncated = entry->min_num == H5E_TRUNCATED;
    snprintf(cause->text, sizeof cause->text, "%s", entry->desc);
    return 0;
}

static Cause hdf5_cause(void) {
    Cause cause = {0};
    H5Ewalk(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    return cause;
}

bool read_failed(const DataFile *file, const char *name, Error *err) {
    return FAIL(err, ERROR_INPUT, "%s: cannot read %s: %s", file->path, name, hdf5_cause().text);
}

bool means_no_room(int error_number) {
    return error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
}

bool write_failed(const DataFile *file, const char *name, Error *err) {
    const int number = errno;
    return FAIL(err, ERROR_FAILED, "%s: cannot write %s: %s", file->path, name,
                means_no_room(number) ? strerror(number) : hdf5_cause().text);
}

bool datafile_is_hdf5(const char *path) {
    return file_exists(path) && H5Fis_hdf5(path) > 0;
}

static bool check_openable(const char *path, Error *err) {
    refresh_folder_of(path);
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return FAIL(err, ERROR_INPUT, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) return FAIL(err, ERROR_INPUT, "%s: is a folder, not an HDF5 file", path);
    return datafile_is_hdf5(path) ||
           FAIL(err, ERROR_INPUT, "%s: is %s an HDF5 file", path, status.st_size ? "not" : "empty, not");
}

DataFile *datafile_new(const char *path) {
    DataFile *file = NEW(1, DataFile);
    snprintf(file->path, sizeof file->path, "%s", path);
    return file;
}

DataFile *datafile_open_with(const char *path, unsigned flags, hid_t access, Error *err) {
    DataFile *file = datafile_new(path);
    file->id = H5Fopen(path, flags, access);
    if (file->id >= 0) return file;
    const Cause cause = hdf5_cause();
    /* A file is read before it is opened for writing, so what fails then is not the file. */
    if (flags == H5F_ACC_RDWR)
        error_set(err, ERROR_FAILED, "%s: is intact, but cannot be opened for writing (%s)", path,
                  cause.text);
    else
        error_set(err, ERROR_INPUT, "%s: %s (%s)", path,
                  cause.truncated ? "is truncated" : "cannot be opened, and may be damaged or truncated",
                  cause.text);
    free(file);
    return NULL;
}

DataFile *datafile_open(const char *path, Error *err) {
    if (!check_openable(path, err)) return NULL;
    Handle access = access_create();
    H5Pset_sieve_buf_size(access, 1 << 16); /* strided reads need one */
    return datafile_open_with(path, H5F_ACC_RDONLY, access, err);
}

void datafile_close(DataFile *file) {
    if (!file || file->shares-- > 0) return;
    H5Fclose(file->id);
    for (size_t i = 0; i < file->n_loans; i++)
        if (file->loans[i].is_own) free(file->loans[i].values);
    free(file->loans);
    free(file);
}

DataFile *datafile_share(DataFile *file) {
    file->shares++;
    return file;
}

hid_t file_create(const char *name, hid_t access) {
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    const hid_t id = H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
    const hid_t errors = H5Eget_current_stack(); /* which closing the list would clear */
    H5Pclose(creation);
    H5Eset_current_stack(errors);
    return id;
}

DataFile *datafile_create(const char *path, Error *err) {
    DataFile *file = datafile_new(path);
    if (output_begin(&file->output, path, err)) {
        Handle access = access_create();
        /* The 1.8 format has room for attributes over 64 kB, and unlike later ones it does not mark a file
         * as open, which after a crash would shut readers out. */
        H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
        file->id = file_create(file->output.temporary, access);
        if (file->id >= 0) return file;
        output_end(&file->output, write_failed(file, "its header", err), err);
    }
    free(file);
    return NULL;
}

static bool commit_in_memory(DataFile *file, bool ok) {
    const hid_t old = file->replaces->id;
    if (ok) file->replaces->id = file->id;
    if (ok) file->id = old;
    datafile_close(file);
    return ok;
}

bool datafile_commit(DataFile *file, bool ok, Error *err) {
    if (file->replaces) return commit_in_memory(file, ok);
    if (H5Fclose(file->id) < 0 && ok) ok = write_failed(file, "its index", err);
    ok = output_end(&file->output, ok, err);
    free(file);
    return ok;
}

const char *datafile_path(const DataFile *file) {
    return file->path;
}

bool group_entry(const DataFile *file, const char *group, size_t index, Name path) {
    const int length = snprintf(path, sizeof(Name), "%s/", strcmp(group, "/") == 0 ? "" : group);
    return length < NAME_SIZE - 1 && H5Lget_name_by_idx(file->id, group, H5_INDEX_NAME, H5_ITER_INC, index,
                                                        path + length, NAME_SIZE - length, H5P_DEFAULT) > 0;
}
