#include "dawn21/inference/observation.h"

#include "dawn21/base/memory.h"
#include "dawn21/inference/fiducial.h"
#include "dawn21/store/provenance.h"

#include <math.h>
#include <string.h>

typedef struct { /* one value of the file */
    double value;
    const char *name;    /* borrowed; NULL if it has none */
    size_t line, column; /* from 1 */
    bool is_matched;     /* by its name */
} Entry;

typedef struct {
    const char *path;
    size_t count;
    Entry *entries;
} Entries;

static const size_t NOWHERE = SIZE_MAX;
typedef bool NameTest(const char *a, const char *b);

/* data_7 is not a name but a position, 6. */
static size_t numbered_position(const char *name) {
    if (strncasecmp(name, "data", 4) != 0) return NOWHERE;
    const char *digits = name + 4 + strspn(name + 4, "_- ");
    return digits[strspn(digits, "0123456789")] ? NOWHERE : strtoul(digits, NULL, 10) - 1;
}

static bool is_real_name(const char *name) {
    return name && *name && numbered_position(name) == NOWHERE;
}

/* The search starts at `guess`, so that a file in the right order takes no search at all. */
static size_t named_position(NameTest *same, const char *name, size_t guess, size_t n, const Name *names) {
    for (size_t j = 0; name && j < n; j++)
        if (same(name, names[(guess + j) % n])) return (guess + j) % n;
    return NOWHERE;
}

/* Fills the gaps in taken[n] with the entries that have those names. */
static bool match_names(NameTest *same, Entries file, size_t n, const Name *names, const Entry **taken,
                        size_t *matched, Error *err) {
    for (size_t i = 0; i < file.count; i++) {
        Entry *entry = &file.entries[i];
        const size_t j = entry->is_matched ? NOWHERE : named_position(same, entry->name, i, n, names);
        if (j == NOWHERE) continue;
        if (taken[j]) return FAIL(err, ERROR_INPUT, "%s: has %s twice", file.path, names[j]);
        taken[j] = entry;
        entry->is_matched = true;
        ++*matched;
    }
    return true;
}

/* Where a file has data_0 and the likelihood has not, its data_0 is data_1. Returns the new names to free. */
static Name *count_from_one(Entries file, size_t n, const Name *names) {
    bool from_zero = false;
    for (size_t i = 0; i < file.count; i++)
        from_zero |= file.entries[i].name && table_names_match(file.entries[i].name, "data_0");
    if (!from_zero || named_position(table_names_match, "data_0", 0, n, names) != NOWHERE) return NULL;
    Name *renamed = NEW(file.count, Name);
    for (size_t i = 0; i < file.count; i++) {
        const char *name = file.entries[i].name;
        if (!name || (numbered_position(name) == NOWHERE && !table_names_match(name, "data_0"))) continue;
        snprintf(renamed[i], sizeof(Name), "data_%zu", numbered_position(name) + 2);
        file.entries[i].name = renamed[i];
    }
    return renamed;
}

static bool mentions(const char *label, const char *name) {
    return table_find_word(label, name);
}

/* Fills the rest of taken[n], from a file of exactly n entries. */
static bool match_positions(Entries file, const Name *names, const Entry **taken, Error *err) {
    const size_t n = file.count;
    bool numbered = true, warned = false;
    for (size_t i = 0; i < n; i++)
        numbered &= file.entries[i].name && numbered_position(file.entries[i].name) < n;
    for (size_t i = 0; i < n; i++) {
        const Entry *entry = &file.entries[i];
        if (entry->is_matched) continue;
        const size_t j = numbered ? numbered_position(entry->name) : i;
        if (taken[j])
            return FAIL(
                err, ERROR_INPUT,
                "%s: value %zu, '%.60s', has no name that the likelihood knows, and its place is taken by %s",
                file.path, i + 1, entry->name ? entry->name : "", names[j]);
        const size_t mentioned = named_position(mentions, entry->name, j, n, names);
        if (mentioned != NOWHERE && mentioned != j)
            return FAIL(err, ERROR_INPUT,
                        "%s: value %zu, '%.60s', stands in the place of %s; if it is %s, name it just so",
                        file.path, i + 1, entry->name, names[j], names[mentioned]);
        if (!warned && is_real_name(entry->name) && is_real_name(names[j])) {
            warning("%s: '%s' is not a name that the likelihood knows; by its position it is taken for %s",
                    file.path, entry->name, names[j]);
            warned = true;
        }
        taken[j] = entry;
    }
    return true;
}

static bool refuse_count(Entries file, size_t n, const Name *names, const Entry **taken, size_t matched,
                         Error *err) {
    size_t missing = 0;
    while (taken[missing]) missing++;
    return FAIL(err, ERROR_INPUT, "%s: has %zu values, but the likelihood takes %zu%s%s", file.path,
                file.count, n, matched ? "; the first one missing is " : "", matched ? names[missing] : "");
}

/* A file that counts on past the likelihood's last data_N is of another experiment. */
static bool counts_on(Entries file, size_t n, const Name *names) {
    for (size_t i = 0; numbered_position(names[n - 1]) == n - 1 && i < file.count; i++)
        if (file.entries[i].name && numbered_position(file.entries[i].name) == n) return true;
    return false;
}

static bool arrange(Entries file, size_t n, const Name *names, double *values, Error *err) {
    const Entry **taken = NEW(n, const Entry *);
    size_t matched = 0;
    Name *renamed = count_from_one(file, n, names);
    bool ok = match_names(table_names_match, file, n, names, taken, &matched, err) &&
              (matched == n || match_names(table_names_differ_by_unit, file, n, names, taken, &matched, err));
    if (ok && matched == n && counts_on(file, n, names))
        ok = FAIL(err, ERROR_INPUT, "%s: has more numbered values than the %zu that the likelihood takes",
                  file.path, n);
    if (ok && matched < n)
        ok = file.count == n ? match_positions(file, names, taken, err)
                             : refuse_count(file, n, names, taken, matched, err);
    for (size_t j = 0; ok && j < n; j++) {
        values[j] = taken[j]->value;
        if (!isfinite(values[j]))
            ok = FAIL(
                err, ERROR_INPUT,
                "%s: line %zu, column %zu: %s must be a finite number, with no unit or thousands separator",
                file.path, taken[j]->line, taken[j]->column, names[j]);
    }
    free(renamed);
    free(taken);
    return ok;
}

/* The column that holds the observation: the one so named, or else the only one with numbers. -1 if none. */
static int value_column(const Table *table) {
    int column = table_column(table, "observed");
    if (column >= 0) return column;
    for (size_t j = 0; j < table->columns; j++) {
        bool has_number = false;
        for (size_t i = 0; i < table->rows; i++) has_number |= isfinite(table_at(table, i, j));
        if (has_number && column >= 0) return -1;
        if (has_number) column = j;
    }
    return column;
}

static bool list_entries(const Table *table, Entries *file, Error *err) {
    const int column = value_column(table);
    const bool is_row = table->rows == 1 && table_column(table, "observed") < 0;
    if (!is_row && column < 0)
        return FAIL(err, ERROR_INPUT,
                    "%s: has %zu rows of %zu columns, but an observation is one row, one column, or a table "
                    "with a column named 'observed'",
                    table->path, table->rows, table->columns);
    file->entries = RESIZE(file->entries, file->count + table->rows + table->columns, Entry);
    for (size_t i = 0; !is_row && i < table->rows; i++)
        file->entries[file->count++] = (Entry){table_at(table, i, column), table->labels[i], table->lines[i],
                                               table->about[column].place, false};
    for (size_t j = 0; is_row && j < table->columns; j++)
        file->entries[file->count++] = (Entry){table_at(table, 0, j), table->names ? table->names[j] : NULL,
                                               table->lines[0], table->about[j].place, false};
    return true;
}

bool observation_from_tables(const Table *tables, size_t count, size_t n, const Name *names, double *values,
                             Error *err) {
    char paths[256] = "";
    Entries file = {.path = count > 1 ? paths : tables->path};
    const char **order = NEW(n, const char *);
    for (size_t j = 0; j < n; j++) order[j] = names[j];
    bool ok = true;
    for (const Table *table = tables; ok && table < tables + count; table++) {
        snprintf(paths + strlen(paths), sizeof paths - strlen(paths), "%s%s", *paths ? " and " : "",
                 table->path);
        ok = table_check_order(table, order, n, err) && list_entries(table, &file, err);
    }
    ok = ok && arrange(file, n, names, values, err);
    free(order);
    free(file.entries);
    return ok;
}

bool observation_from_table(const Table *table, size_t n, const Name *names, double *values, Error *err) {
    return observation_from_tables(table, 1, n, names, values, err);
}

bool observation_from_fiducial(Location input, size_t n, const Name *names, double *values, Error *err) {
    DataFile *fiducial = provenance_open_at(input, FIDUCIAL_KIND, err);
    if (!fiducial) return false;
    const size_t named = attribute_length(fiducial, "/observation", "names"), count = named ? named : n;
    Name *own = NEW(count, Name);
    double *observed = NEW(count, double);
    bool ok = dataset_read(fiducial, "/observation", VALUE_DOUBLE, SHAPE(count), observed, err) &&
              (!named || attribute_read_names(fiducial, "/observation", "names", count, own, err));
    Entries file = {input.path, count, NEW(count, Entry)};
    for (size_t j = 0; ok && j < count; j++) file.entries[j] = (Entry){.value = observed[j], .name = own[j]};
    ok = ok && arrange(file, n, names, values, err);
    free(file.entries);
    free(observed);
    free(own);
    datafile_close(fiducial);
    return ok;
}
