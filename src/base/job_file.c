/* Reads an INI file into Settings. inih knows the syntax; this feeds it lines as people type them. */
#include "dawn21/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

enum { JOB_MAX_LINES = 100000 };

typedef struct {
    Settings *settings;
    FILE *file;
    int line_number, failed_line;
    char line[OPTION_TEXT_SIZE + 128];
    const char *inih_copy; /* inih's own buffer, which holds only the start of a long line */
    int assigned_on[SETTINGS_MAX];
    Error *err;
} JobReader;

static char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (size_t n = strlen(text); n > 0 && isspace((unsigned char)text[n - 1]); n--) text[n - 1] = '\0';
    return text;
}

/* A comment starts with # or ; after a space, outside double quotes. */
static void cut_comment(char *line) {
    bool quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (!quoted && strchr("#;", *c) && (c == line || isspace((unsigned char)c[-1]))) {
            *c = '\0';
            return;
        }
    }
}

static char *next_line(char *buffer, int size, void *context) {
    JobReader *reader = context;
    char raw[sizeof reader->line];
    if (reader->failed_line || !fgets(raw, sizeof raw, reader->file)) return NULL;
    const bool whole = strchr(raw, '\n') || (feof(reader->file) && *raw);
    if (++reader->line_number > JOB_MAX_LINES || !whole) {
        error_set(reader->err, ERROR_INPUT,
                  "not a job file, which is UTF-8 text of at most %d lines of %d characters", JOB_MAX_LINES,
                  OPTION_TEXT_SIZE);
        reader->failed_line = reader->line_number;
        return NULL;
    }
    cut_comment(raw);
    /* Without its indentation, which inih would take to continue the line before. */
    snprintf(reader->line, sizeof reader->line, "%s", trim(raw));
    reader->inih_copy = buffer;
    return snprintf(buffer, size, "%.*s", size - 2, reader->line) < 0 ? NULL : buffer;
}

static char *unquote(char *text) {
    const size_t n = strlen(text);
    if (n < 2 || !strchr("\"'", text[0]) || text[n - 1] != text[0]) return text;
    text[n - 1] = '\0';
    return text + 1;
}

static bool assign_once(JobReader *reader, const char *key, const char *text) {
    if (!settings_assign(reader->settings, key, text, reader->err)) return false;
    int *assigned_on = &reader->assigned_on[settings_find(reader->settings, key) - reader->settings->items];
    if (*assigned_on)
        return FAIL(reader->err, ERROR_INPUT, "%s is already set on line %d", key, *assigned_on);
    *assigned_on = reader->line_number;
    return true;
}

static int take_entry(void *context, const char *section, const char *name, const char *value) {
    JobReader *reader = context;
    char heading[64], key[300];
    snprintf(heading, sizeof heading, "%s", section);
    const bool whole_key = strchr(name, '.') || !*section;
    snprintf(key, sizeof key, "%s%s%s", whole_key ? "" : trim(heading), whole_key ? "" : ".", name);
    if (assign_once(reader, key, unquote(reader->line + (value - reader->inih_copy)))) return 1;
    reader->failed_line = reader->line_number;
    return 0;
}

bool settings_read_job(Settings *settings, const char *path, Error *err) {
    JobReader reader = {.settings = settings, .file = fopen(path, "r"), .err = err};
    if (!reader.file) return FAIL(err, ERROR_INPUT, "%s: %s", path, strerror(errno));
    const int first_bad_line = ini_parse_stream(next_line, &reader, take_entry, &reader);
    const int read_error = ferror(reader.file) ? errno : 0;
    fclose(reader.file);
    if (read_error) return FAIL(err, ERROR_INPUT, "%s: %s", path, strerror(read_error));
    if (first_bad_line && first_bad_line != reader.failed_line)
        return FAIL(err, ERROR_INPUT, "%s, line %d: expected '[section]' or 'key = value'", path,
                    first_bad_line);
    return !reader.failed_line || FAIL_IN(err, "%s, line %d", path, reader.failed_line);
}
