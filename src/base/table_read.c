/* Reading a table: find the separator, the width and the header from the first lines, then take the rows. */
#include "dawn21/base/table.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/text.h"
#include "table_cells.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_LINES = 200, LINE_BYTES_MAX = 16 << 20 };

typedef struct {
    const char *text; /* of a comment, what follows the # */
    size_t number;
    bool is_comment;
} SourceLine;

typedef struct {
    char *bytes;
    SourceLine *lines; /* those that hold anything */
    size_t count, sampled;
    char separator;
    Line split;
    /* The first number that was written in each way. */
    size_t line_with_point, line_with_comma, line_with_sure_comma;
} Reader;

static bool find_lines(Reader *reader, Error *err) {
    char *text = reader->bytes;
    size_t most = 1, longest = 0, plain = 0;
    for (const char *end = text; (end = strpbrk(end, "\r\n")); end++) most++;
    reader->lines = NEW(SourceLine, most);
    for (size_t number = 1; text; number++) {
        char *line = text_cut_line(&text);
        line += strspn(line, " ");
        const bool is_comment = line[0] == '#' && !starts_with_spreadsheet_error(line);
        char *remark = is_comment ? NULL : strstr(line, " # ");
        if (remark) *remark = '\0';
        if (!line[strspn(line, " \t,;\"#-=_`")]) continue; /* empty, or a rule */
        reader->lines[reader->count++] = (SourceLine){line + is_comment, number, is_comment};
        if ((plain += !is_comment) <= SAMPLE_LINES) reader->sampled = reader->count;
        if (strlen(line) > longest) longest = strlen(line);
    }
    if (longest > LINE_BYTES_MAX) return FAIL(err, ERROR_INPUT, "a line is longer than 16 MB");
    reader->split = line_create(longest);
    return true;
}

static const Line *split(Reader *reader, size_t index) {
    line_split(&reader->split, reader->lines[index].text, reader->separator);
    return &reader->split;
}

/* The separator that leaves the most numbers, the least else, and the fewest changes of width. */
static void choose_separator(Reader *reader) {
    char best = ',';
    double best_score = -INFINITY;
    for (const char *separator = "\t;, "; *separator; separator++) {
        reader->separator = *separator;
        double score = 0;
        size_t width = 0;
        for (size_t i = 0; i < reader->sampled; i++) {
            const Line *line = split(reader, i);
            if (reader->lines[i].is_comment || line->numbers == 0 || line->numbers < line->texts) continue;
            score += line->numbers - 0.25 * (line->count - line->numbers);
            if (width && line->count_in_full != width) score -= 0.5;
            width = line->count_in_full;
        }
        if (score > best_score) {
            best = *separator;
            best_score = score;
        }
    }
    reader->separator = best;
}

/* The commonest width of the lines that hold numbers; 0 if there are none. */
static size_t usual_width(Reader *reader) {
    size_t widths[SAMPLE_LINES], count = 0, best = 0, best_votes = 0;
    for (size_t i = 0; i < reader->sampled; i++)
        if (!reader->lines[i].is_comment && split(reader, i)->numbers) widths[count++] = reader->split.count;
    for (size_t i = 0; i < count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < count; j++) votes += widths[j] == widths[i];
        if (votes > best_votes || (votes == best_votes && widths[i] > best)) {
            best = widths[i];
            best_votes = votes;
        }
    }
    return best;
}

/* pandas heads unnamed columns 0, 1, 2, ... */
static bool counts_columns(const Line *line) {
    const size_t first = line->cells[0].kind == CELL_EMPTY;
    for (size_t i = first; i < line->count; i++)
        if (line->cells[i].value != (double)(i - first) || strpbrk(line->cells[i].text, ".,e")) return false;
    return line->count >= 3;
}

/* Above the rows stand titles and notes, and perhaps a header: the fullest line of text that is as wide as
 * the rows. A comment serves as the header only if no other line does. */
static bool find_header(Reader *reader, size_t width, size_t *header, size_t *first_row, Error *err) {
    size_t best = 0, misfit = 0, misfit_width = 0, i = 0;
    for (; i < reader->count; i++) {
        const bool is_comment = reader->lines[i].is_comment;
        const Line *line = split(reader, i);
        const bool numbered = !is_comment && !best && i + 1 < reader->count && counts_columns(line);
        if (!is_comment && !numbered && line->numbers &&
            (line->count >= width || line->numbers > line->texts))
            break;
        if (line->numbers && !numbered) continue;
        const size_t merit = is_comment ? 1 : 2 + line->texts;
        if (line->count == width && (merit > best || best == 1)) {
            *header = i;
            best = merit;
        }
        if (!is_comment && line->count > 1 && reader->separator != ' ') {
            misfit = reader->lines[i].number;
            misfit_width = line->count;
        }
    }
    *first_row = i;
    if (i == reader->count) return FAIL(err, ERROR_INPUT, "holds no row of numbers");
    return best || !misfit ||
           FAIL(err, ERROR_INPUT, "line %zu names %zu columns, but the rows below it have %zu", misfit,
                misfit_width, width);
}

static bool take_names(const Line *line, Table *table, Error *err) {
    table->names = NEW(char *, table->columns);
    for (size_t j = 0; j < table->columns; j++) {
        table->names[j] = strdup(line->cells[j].text + strspn(line->cells[j].text, "#' "));
        for (size_t earlier = 0; *table->names[j] && earlier < j; earlier++)
            if (table_names_match(table->names[earlier], table->names[j]))
                return FAIL(err, ERROR_INPUT, "two columns are named '%.60s'", table->names[j]);
    }
    return true;
}

static void note_decimal_mark(Reader *reader, const char *number, size_t line) {
    const char *mark = strpbrk(number, ".,"), *digits = number + strspn(number, "+-");
    if (!mark) return;
    size_t *first = *mark == '.' ? &reader->line_with_point : &reader->line_with_comma;
    if (!*first) *first = line;
    const bool could_mark_thousands = *digits != '0' && mark - digits <= 3 && strlen(mark) == 4;
    if (*mark == ',' && !could_mark_thousands) reader->line_with_sure_comma = line;
}

static bool labels_a_summary(const char *label) {
    static const char *const words[] = {"total", "totals", "sum", "mean", "average"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (table_names_match(label, words[i])) return true;
    return false;
}

static bool take_row(Reader *reader, size_t index, TableCells accepted, Table *table, Error *err) {
    const Line *line = split(reader, index);
    const size_t number = reader->lines[index].number, row = table->rows++;
    if (line->count > table->columns || line->count_in_full < table->columns)
        return FAIL(err, ERROR_INPUT, "line %zu has %zu cells where %zu are expected: '%.60s'", number,
                    line->count, table->columns, reader->lines[index].text);
    table->lines[row] = number;
    for (size_t j = 0; j < table->columns; j++) {
        const Cell *cell = &line->cells[j];
        table->values[row * table->columns + j] = cell->value;
        if (cell->kind == CELL_NUMBER) note_decimal_mark(reader, cell->text, number);
        if (cell->kind != CELL_TEXT || table->labels[row]) continue;
        if (accepted != TABLE_TEXT)
            return FAIL(err, ERROR_INPUT, "line %zu, column %zu: '%.60s' is not a number", number, j + 1,
                        cell->text);
        if (labels_a_summary(cell->text))
            return FAIL(err, ERROR_INPUT, "line %zu: '%s' looks like a summary of the rows; remove that line",
                        number, cell->text);
        table->labels[row] = strdup(cell->text);
    }
    return true;
}

static bool parse(Reader *reader, TableCells accepted, Table *table, Error *err) {
    choose_separator(reader);
    size_t header = reader->count, first_row;
    table->columns = usual_width(reader);
    if (!find_header(reader, table->columns, &header, &first_row, err)) return false;
    if (header < first_row && !take_names(split(reader, header), table, err)) return false;

    size_t rows = 0; /* a row holds a byte or more per column, which bounds the memory for ragged files */
    for (size_t i = first_row; i < reader->count; i++)
        rows += !reader->lines[i].is_comment && strlen(reader->lines[i].text) + 1 >= table->columns;
    table->values = NEW(double, (rows + 1) * table->columns);
    table->lines = NEW(size_t, rows + 1);
    table->labels = NEW(char *, rows + 1);
    for (size_t i = first_row; i < reader->count; i++)
        if (!reader->lines[i].is_comment && !take_row(reader, i, accepted, table, err)) return false;

    if (reader->line_with_comma && (reader->line_with_point || !reader->line_with_sure_comma))
        return FAIL(err, ERROR_INPUT,
                    "line %zu: a comma in a number may mark decimals or thousands; write decimal points only",
                    reader->line_with_comma);
    return true;
}

/* A row index without a name, or an unnamed column with nothing in it. */
static bool is_padding(const Table *table, size_t column) {
    if (table->names && *table->names[column]) return false;
    if (table->names && column == 0) return true;
    for (size_t i = 0; i < table->rows; i++)
        if (!isnan(table_at(table, i, column)) || table->labels[i]) return false;
    return table->names != NULL || column == 0;
}

static void keep_index(Table *table) {
    table->index = NEW(double, table->rows);
    for (size_t i = 0; i < table->rows; i++) table->index[i] = table_at(table, i, 0);
}

static void drop_column(Table *table, size_t column) {
    if (column == 0 && table->names) keep_index(table);
    size_t kept = 0;
    for (size_t i = 0; i < table->rows * table->columns; i++)
        if (i % table->columns != column) table->values[kept++] = table->values[i];
    table->columns--;
    if (!table->names) return;
    free(table->names[column]);
    memmove(table->names + column, table->names + column + 1, (table->columns - column) * sizeof(char *));
}

bool table_read(const char *path, TableCells accepted, Table *table, Error *err) {
    *table = (Table){.path = strdup(path)};
    Reader reader = {0};
    bool ok = (text_load(path, &reader.bytes, err) && find_lines(&reader, err) &&
               parse(&reader, accepted, table, err)) ||
              FAIL_IN(err, "%s", path);
    line_destroy(&reader.split);
    free(reader.lines);
    free(reader.bytes);

    for (size_t j = table->columns; ok && j-- > 0;)
        if (table->columns > 1 && is_padding(table, j)) drop_column(table, j);
    for (size_t j = 0; ok && accepted == TABLE_FINITE && j < table->columns; j++)
        ok = table_check_column(table, j, err);
    if (!ok) table_free(table);
    return ok;
}
