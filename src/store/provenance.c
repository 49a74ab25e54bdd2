#include "dawn21/store/provenance.h"

#include "dawn21/base/output.h"

#include <string.h>
#include <zlib.h>

static const int32_t FORMAT_VERSION = 1;

static bool is_selected(const char *key, const char *keys) {
    bool selected = false;
    for (size_t length; keys += strspn(keys, " "), (length = strcspn(keys, " ")) > 0; keys += length) {
        const bool removes = *keys == '-', is_section = keys[length - 1] == '.';
        const size_t n = length - removes;
        if (strncmp(key, keys + removes, n) == 0 && (is_section || !key[n])) selected = !removes;
    }
    return selected;
}

/* Of the file that a text setting names. False if it names none. */
static bool file_checksum(const Setting *setting, uint64_t *checksum) {
    if (setting->option->type != OPTION_text || !file_exists(setting->value)) return false;
    FILE *in = fopen(setting->value, "rb");
    if (!in) return false;
    unsigned char buffer[1 << 16];
    *checksum = 0;
    for (size_t n; (n = fread(buffer, 1, sizeof buffer, in)) > 0;) *checksum = crc32_z(*checksum, buffer, n);
    fclose(in);
    return true;
}

typedef struct {
    char text[sizeof((Setting *)0)->key + 8];
} ChecksumName;

static ChecksumName checksum_name(const Setting *setting) {
    ChecksumName name;
    snprintf(name.text, sizeof name.text, "%s.crc32", setting->key);
    return name;
}

static bool write_setting(DataFile *file, const Setting *setting, Error *err) {
    const OptionType type = setting->option->type;
    if (type == OPTION_integer)
        return attribute_write(file, "/", setting->key, VALUE_INT32, setting->value, err);
    if (type == OPTION_seed)
        return attribute_write(file, "/", setting->key, VALUE_UINT64, setting->value, err);
    if (type == OPTION_real)
        return attribute_write(file, "/", setting->key, VALUE_DOUBLE, setting->value, err);
    option_text text;
    option_format(setting->option, setting->value, text);
    uint64_t checksum;
    return attribute_write_text(file, "/", setting->key, text, err) &&
           (!file_checksum(setting, &checksum) ||
            attribute_write(file, "/", checksum_name(setting).text, VALUE_UINT64, &checksum, err));
}

DataFile *provenance_create(const char *path, const char *kind, const Settings *settings, Error *err) {
    DataFile *file = datafile_create(path, err);
    if (!file) return NULL;
    bool ok = attribute_write_text(file, "/", "kind", kind, err) &&
              attribute_write(file, "/", "format_version", VALUE_INT32, &FORMAT_VERSION, err) &&
              attribute_write_text(file, "/", "program_version", DAWN21_VERSION, err);
    for (size_t i = 0; ok && i < settings->count; i++) ok = write_setting(file, &settings->items[i], err);
    if (ok) return file;
    datafile_commit(file, false, err);
    return NULL;
}

bool provenance_is(const DataFile *file, const char *kind) {
    Name found;
    Error ignored;
    return attribute_read_text(file, "/", "kind", found, sizeof found, &ignored) && strcmp(found, kind) == 0;
}

static bool check_kind(const DataFile *file, const char *kind, Error *err) {
    const char *path = datafile_path(file);
    Name found;
    int32_t version;
    if (!attribute_read_text(file, "/", "kind", found, sizeof found, err) ||
        !attribute_read(file, "/", "format_version", VALUE_INT32, &version, err))
        return FAIL(err, ERROR_INPUT, "%s: is not a dawn21 %s file", path, kind);
    if (strcmp(found, kind) != 0)
        return FAIL(err, ERROR_INPUT, "%s: is a dawn21 %s file, not a dawn21 %s file", path, found, kind);
    return version == FORMAT_VERSION ||
           FAIL(err, ERROR_INPUT, "%s: has format version %d, and this dawn21 reads version %d", path,
                version, FORMAT_VERSION);
}

DataFile *provenance_open(const char *path, const char *kind, Error *err) {
    DataFile *file = datafile_open(path, err);
    if (!file || check_kind(file, kind, err)) return file;
    datafile_close(file);
    return NULL;
}

static bool read_setting(const DataFile *file, const Setting *setting, void *value, Error *err) {
    option_text text;
    return attribute_read_text(file, "/", setting->key, text, sizeof text, err) &&
           (option_parse(setting->option, text, value, err) ||
            FAIL_IN(err, "%s: %s", datafile_path(file), setting->key));
}

static bool setting_agrees(const DataFile *file, const Setting *setting, Error *err) {
    _Alignas(double) option_text value; /* has room for a value of any type */
    option_text theirs, ours;
    if (!read_setting(file, setting, value, err)) return false;
    option_format(setting->option, value, theirs);
    option_format(setting->option, setting->value, ours);
    uint64_t then, now;
    if (attribute_read(file, "/", checksum_name(setting).text, VALUE_UINT64, &then, err) &&
        file_checksum(setting, &now))
        return then == now || FAIL(err, ERROR_INPUT,
                                   "%s: was made with %s = %s, whose contents were not those that %s has now",
                                   datafile_path(file), setting->key, theirs, ours);
    return strcmp(theirs, ours) == 0 ||
           FAIL(err, ERROR_INPUT, "%s: was made with %s = %s, not %s", datafile_path(file), setting->key,
                *theirs ? theirs : "(none)", *ours ? ours : "(none)");
}

bool provenance_agrees(const DataFile *file, const Settings *settings, const char *keys, Error *err) {
    for (const Setting *setting = settings->items; setting < settings->items + settings->count; setting++)
        if (is_selected(setting->key, keys) && !setting_agrees(file, setting, err)) return false;
    return true;
}

bool provenance_adopt(const DataFile *file, Settings *settings, const char *keys, Error *err) {
    for (const Setting *setting = settings->items; setting < settings->items + settings->count; setting++)
        if (is_selected(setting->key, keys) && !setting->given && attribute_exists(file, "/", setting->key) &&
            !read_setting(file, setting, setting->value, err))
            return false;
    return true;
}

bool provenance_resume(const char *path, const char *kind, const Settings *settings, const char *keys,
                       bool overwrite, bool *resume, Error *err) {
    *resume = !overwrite && file_exists(path);
    if (!*resume) return true;
    DataFile *file = provenance_open(path, kind, err);
    const bool ok = file && provenance_agrees(file, settings, keys, err);
    datafile_close(file);
    return ok || provenance_refuse(err);
}

bool provenance_refuse(Error *err) {
    const Error cause = *err;
    return FAIL(err, ERROR_INPUT, "%s; choose another output, or give --overwrite to replace it", cause.text);
}
