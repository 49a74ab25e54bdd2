/* Files in memory, through HDF5's core driver, and the choice between them and files on a disk. */
#include "dawn21/store/location.h"

#include "hdf5_private.h"

#include "dawn21/base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

typedef struct { /* the bytes that a file in memory would have on a disk */
    size_t size;
    void *bytes;
} Image;

/* An empty file, or a copy of the image. */
static hid_t open_in_memory(Image image) {
    enum { GROWTH_BYTES = 1 << 16 };
    Handle access = access_create();
    H5Pset_fapl_core(access, GROWTH_BYTES, false);
    /* HDF5 tells open files apart by name, and would read a file of that name. None can have this one. */
    Name unique;
    snprintf(unique, sizeof unique, "/dev/null/%" PRId64, access);
    if (image.bytes) H5Pset_file_image(access, image.bytes, image.size);
    const hid_t id = image.bytes ? H5Fopen(unique, H5F_ACC_RDWR, access) : file_create(unique, access);
    /* The contents get the 1.8 format, as on a disk, but the superblock does not: H5Fget_file_image() of
     * HDF5 1.10 leaves a wrong checksum in a newer one. */
    H5Fset_libver_bounds(id, H5F_LIBVER_V18, H5F_LIBVER_V18);
    return id;
}

static Image image_of(const DataFile *file) {
    H5Fflush(file->id, H5F_SCOPE_LOCAL);
    Image image = {.size = H5Fget_file_image(file->id, NULL, 0)};
    image.bytes = allocate(image.size, 1);
    H5Fget_file_image(file->id, image.bytes, image.size);
    return image;
}

DataFile *datafile_in_memory(const char *name) {
    DataFile *file = datafile_new(name);
    file->id = open_in_memory((Image){0});
    file->in_memory = true;
    return file;
}

static bool write_loans(const DataFile *file, DataFile *copy, Error *err) {
    bool ok = true;
    for (const Loan *loan = file->loans; ok && loan < file->loans + file->n_loans; loan++)
        ok = !dataset_exists(copy, loan->name) ||
             dataset_write_block(copy, loan->name, loan->type, (size_t[SHAPE_MAX_RANK]){0}, loan->shape,
                                 loan->values, err);
    return ok && (H5Fflush(copy->id, H5F_SCOPE_LOCAL) >= 0 || write_failed(copy, "its index", err));
}

DataFile *datafile_from_bytes(const char *name, const void *bytes, size_t size, Error *err) {
    DataFile *file = datafile_new(name);
    file->id = open_in_memory((Image){size, (void *)bytes});
    file->in_memory = true;
    if (file->id >= 0) return file;
    error_set(err, ERROR_INPUT, "%s: is not an HDF5 file", name);
    free(file);
    return NULL;
}

void *datafile_to_bytes(const DataFile *file, size_t *size, Error *err) {
    Image image = image_of(file);
    if (file->n_loans) {
        DataFile *copy = datafile_from_bytes(file->path, image.bytes, image.size, err);
        free(image.bytes);
        image = copy && write_loans(file, copy, err) ? image_of(copy) : (Image){0};
        datafile_close(copy);
    }
    *size = image.size;
    return image.bytes;
}

static bool write_image(const DataFile *file, FILE *stream) {
    const Image image = image_of(file);
    const bool written = fwrite(image.bytes, 1, image.size, stream) == image.size;
    free(image.bytes);
    return written;
}

/* A piece at a time, and from HDF5's descriptor, since the path may name another file by now. */
static bool copy_from_disk(const DataFile *file, FILE *stream) {
    int *descriptor;
    if (H5Fget_vfd_handle(file->id, H5P_DEFAULT, (void **)&descriptor) < 0) return false;
    char piece[1 << 16];
    ssize_t size;
    for (off_t done = 0; (size = pread(*descriptor, piece, sizeof piece, done)) > 0; done += size)
        if (fwrite(piece, size, 1, stream) != 1) return false;
    return size == 0;
}

static bool save_image(const DataFile *file, const Output *output, Error *err) {
    FILE *stream = output_stream(output);
    const bool written = stream && (file->in_memory ? write_image : copy_from_disk)(file, stream);
    return (stream && fclose(stream) == 0 && written) ||
           FAIL(err, ERROR_FAILED, "%s: cannot write: %s", output->path, strerror(errno));
}

static bool save_loans(const DataFile *file, const Output *output, Error *err) {
    if (file->n_loans == 0) return true;
    Handle access = access_create();
    DataFile *copy = datafile_open_with(output->temporary, H5F_ACC_RDWR, access, err);
    const bool ok = copy && write_loans(file, copy, err);
    datafile_close(copy);
    return ok;
}

bool datafile_save(const DataFile *file, const char *path, Error *err) {
    Output output;
    return output_begin(&output, path, err) &&
           output_end(&output, save_image(file, &output, err) && save_loans(file, &output, err), err);
}

bool location_exists(Location location) {
    Name first;
    if (location.file)
        return attribute_name(location.file, "/", 0, first) || group_entry(location.file, "/", 0, first);
    return location.table || (location.path && file_exists(location.path));
}

bool location_is_hdf5(Location location) {
    return location.file || (disk_path(location) && datafile_is_hdf5(location.path));
}

DataFile *location_open(Location location, Error *err) {
    if (location.file) return datafile_share(location.file);
    if (!location.table) return datafile_open(location.path, err);
    error_set(err, ERROR_INPUT, "%s: is a table, not an HDF5 file", location.path);
    return NULL;
}

DataFile *location_create(Location location, Error *err) {
    if (disk_path(location)) return datafile_create(location.path, err);
    if (!location.file || !location.file->in_memory) {
        error_set(err, ERROR_INPUT, "the result needs a path, or a file in memory");
        return NULL;
    }
    DataFile *file = datafile_in_memory(location.path);
    file->replaces = location.file;
    return file;
}

bool location_read_table(Location location, size_t megabytes, TableCells accepted, Table *table, Error *err) {
    if (location.file) return FAIL(err, ERROR_INPUT, "%s: is an HDF5 file, not a table", location.path);
    if (!location.table) return table_read_within(location.path, megabytes, accepted, table, err);
    *table = table_copy(location.table);
    bool ok =
        (table->rows > 0 && table->columns > 0) || FAIL(err, ERROR_INPUT, "%s: is empty", location.path);
    for (size_t j = 0; ok && accepted == TABLE_FINITE && j < table->columns; j++)
        ok = table_check_column(table, j, err);
    if (!ok) table_free(table);
    return ok;
}

void location_share(Location location, Ranks ranks, bool is_writer) {
    if (!location.file || ranks.size == 1) return;
    MPI_Comm writer_first;
    MPI_Comm_split(ranks.comm, 0, !is_writer, &writer_first);
    const Ranks group = ranks_of(writer_first);
    Image image = is_root(group) ? image_of(location.file) : (Image){0};
    ranks_broadcast(group, &image.size, sizeof image.size);
    if (!is_root(group)) image.bytes = allocate(image.size, 1);
    ranks_broadcast(group, image.bytes, image.size);
    if (!is_root(group)) {
        H5Fclose(location.file->id);
        location.file->id = open_in_memory(image);
    }
    free(image.bytes);
    MPI_Comm_free(&writer_first);
}
