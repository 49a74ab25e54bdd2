#include "hdf5_private.h"

#include <stdio.h>
#include <string.h>

bool dataset_exists(const DataFile *file, const char *name) {
    return H5Oexists_by_name(file->id, name, H5P_DEFAULT) > 0;
}

static hid_t dataset_open(const DataFile *file, const char *name, Error *err) {
    if (!dataset_exists(file, name)) {
        error_set(err, ERROR_INPUT, "%s: has no dataset %s", file->path, name);
        return H5I_INVALID_HID;
    }
    const hid_t dataset = H5Dopen(file->id, name, H5P_DEFAULT);
    if (dataset < 0) read_failed(file, name, err);
    return dataset;
}

size_t dataset_value_size(const DataFile *file, const char *name) {
    Handle dataset = dataset_open(file, name, &(Error){0});
    if (dataset < 0) return 0;
    Handle type = H5Dget_type(dataset);
    return H5Tget_size(type);
}

bool dataset_holds_numbers(const DataFile *file, const char *name) {
    Handle dataset = dataset_open(file, name, &(Error){0});
    Handle type = H5Dget_type(dataset);
    return H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER;
}

ValueType dataset_type(const DataFile *file, const char *name) {
    Handle dataset = dataset_open(file, name, &(Error){0});
    Handle stored = H5Dget_type(dataset);
    for (ValueType type = VALUE_FLOAT; type <= VALUE_BYTE; type++)
        if (H5Tequal(stored, native_type(type)) > 0) return type;
    return VALUE_DOUBLE;
}

bool dataset_shape(const DataFile *file, const char *name, Shape *shape, Error *err) {
    Handle dataset = dataset_open(file, name, err);
    if (dataset < 0) return false;
    Handle space = H5Dget_space(dataset);
    hsize_t dims[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, dims, NULL);
    if (rank < 0) return read_failed(file, name, err);
    if (rank > SHAPE_MAX_RANK)
        return FAIL(err, ERROR_INPUT, "%s: %s has %d dimensions, too many", file->path, name, rank);
    *shape = (Shape){.rank = rank};
    for (int axis = 0; axis < rank; axis++) shape->dims[axis] = dims[axis];
    return true;
}

typedef struct {
    const void *start;
    size_t size;
} Bytes;

static herr_t give_bytes(const void **start, size_t *size, void *context) {
    const Bytes *bytes = context;
    *start = bytes->start;
    *size = bytes->size;
    return 0;
}

static bool transfer_lent(const DataFile *file, const Loan *loan, hid_t type, hid_t selection, void *in,
                          const void *out, Error *err) {
    const hid_t lent = native_type(loan->type);
    const bool widens = in && loan->type == VALUE_FLOAT && H5Tequal(type, H5T_NATIVE_DOUBLE) > 0;
    if ((H5Tequal(type, lent) <= 0 && !widens) || H5Sselect_valid(selection) <= 0)
        return FAIL(err, ERROR_INPUT, "%s: the array of %s has another type or shape than is needed",
                    file->path, loan->name);
    const size_t count = H5Sget_select_npoints(selection);
    Bytes block = {out, count * value_size(loan->type)};
    if (in)
        return (H5Dgather(selection, loan->values, lent, block.size, in, NULL, NULL) >= 0 &&
                H5Tconvert(lent, type, count, in, NULL, H5P_DEFAULT) >= 0) ||
               read_failed(file, loan->name, err);
    return H5Dscatter(give_bytes, &block, type, selection, loan->values) >= 0 ||
           write_failed(file, loan->name, err);
}

bool dataset_transfer(const DataFile *file, const char *name, hid_t dataset, hid_t type, const size_t *start,
                      Shape count, void *in, const void *out, Error *err) {
    if (shape_count(count) == 0) return true;
    Handle memory = space_create(count);
    Handle space = H5Dget_space(dataset);
    if (H5Sget_simple_extent_ndims(space) != count.rank)
        return FAIL(err, ERROR_INPUT, "%s: %s should have %d dimensions", file->path, name, count.rank);
    if (count.rank > 0)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, hdf5_sizes(count.rank, start).of, NULL,
                            hdf5_sizes(count.rank, count.dims).of, NULL);
    const Loan *loan = loan_find(file, name);
    if (loan) return transfer_lent(file, loan, type, space, in, out, err);
    if (in)
        return H5Dread(dataset, type, memory, space, H5P_DEFAULT, in) >= 0 || read_failed(file, name, err);
    return H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, out) >= 0 || write_failed(file, name, err);
}

bool dataset_read_block(const DataFile *file, const char *name, ValueType type, const size_t *start,
                        Shape count, void *values, Error *err) {
    Handle dataset = dataset_open(file, name, err);
    if (dataset < 0) return false;
    Handle stored = H5Dget_type(dataset);
    const H5T_class_t class = H5Tget_class(stored);
    if (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM) /* h5py's booleans are an enum */
        return FAIL(err, ERROR_INPUT, "%s: %s does not hold numbers", file->path, name);
    Handle creation = H5Dget_create_plist(dataset);
    if (H5Pall_filters_avail(creation) == 0)
        return FAIL(err, ERROR_INPUT,
                    "%s: %s is compressed by a plug-in, such as h5py's lzf; save it with gzip or none",
                    file->path, name);
    return dataset_transfer(file, name, dataset, native_type(type), start, count, values, NULL, err);
}

bool dataset_read(const DataFile *file, const char *name, ValueType type, Shape shape, void *values,
                  Error *err) {
    Shape found = {0};
    if (!dataset_shape(file, name, &found, err)) return false;
    if (!shapes_equal(found, shape))
        return FAIL(err, ERROR_INPUT, "%s: %s has the shape %s, not %s", file->path, name,
                    shape_text(found).text, shape_text(shape).text);
    return dataset_read_block(file, name, type, (size_t[SHAPE_MAX_RANK]){0}, shape, values, err);
}

/* The groups that HDF5 would make by itself hold the time, and equal results should be equal files. */
static void make_groups_above(DataFile *file, const char *name) {
    Handle creation = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_obj_track_times(creation, false);
    for (const char *slash = strchr(name + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char group[PATH_MAX];
        snprintf(group, sizeof group, "%.*s", (int)(slash - name), name);
        if (!dataset_exists(file, group))
            H5Gclose(H5Gcreate(file->id, group, H5P_DEFAULT, creation, H5P_DEFAULT));
    }
}

bool dataset_create_with(DataFile *file, const char *name, const char *unit, hid_t type, Shape shape,
                         hid_t creation, Error *err) {
    const Loan *loan = loan_find(file, name);
    if (loan && !shapes_equal(loan->shape, shape))
        return FAIL(err, ERROR_INPUT, "%s: the array of %s has the shape %s, not %s", file->path, name,
                    shape_text(loan->shape).text, shape_text(shape).text);
    H5Pset_obj_track_times(creation, false);
    make_groups_above(file, name);
    Handle space = space_create(shape);
    Handle dataset = H5Dcreate(file->id, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (dataset < 0) return write_failed(file, name, err);
    return attribute_write_text(file, name, "unit", unit, err);
}

bool dataset_create(DataFile *file, const char *name, const char *unit, ValueType type, Shape shape,
                    const Shape *chunk, Error *err) {
    Handle creation = H5Pcreate(H5P_DATASET_CREATE);
    if (chunk) H5Pset_chunk(creation, chunk->rank, hdf5_sizes(chunk->rank, chunk->dims).of);
    return field_allocate(file, name, type, shape, err) &&
           dataset_create_with(file, name, unit, native_type(type), shape, creation, err);
}

bool dataset_write_block(DataFile *file, const char *name, ValueType type, const size_t *start, Shape count,
                         const void *values, Error *err) {
    /* With no chunk cache, nothing is left to write, and to fail unseen, when the dataset closes. */
    Handle access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
    Handle dataset = H5Dopen(file->id, name, access);
    if (dataset < 0) return write_failed(file, name, err);
    return dataset_transfer(file, name, dataset, native_type(type), start, count, NULL, values, err);
}

bool dataset_write(DataFile *file, const char *name, const char *unit, ValueType type, Shape shape,
                   const void *values, Error *err) {
    return dataset_create(file, name, unit, type, shape, NULL, err) &&
           dataset_write_block(file, name, type, (size_t[SHAPE_MAX_RANK]){0}, shape, values, err);
}

bool dataset_copy(const DataFile *from, DataFile *to, const char *name, Error *err) {
    if (!dataset_exists(from, name)) return FAIL(err, ERROR_INPUT, "%s: has no %s", from->path, name);
    make_groups_above(to, name);
    return H5Ocopy(from->id, name, to->id, name, H5P_DEFAULT, H5P_DEFAULT) >= 0 ||
           write_failed(to, name, err);
}
