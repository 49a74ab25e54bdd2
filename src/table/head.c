/* The form of a text table: its separator, where its rows start, and what the lines above them say. */
#include "reader.h"

/* The one that leaves the most numbers in the later half of the lines, which are past any title, and no cell
 * such as "5 2" or "flux;1.2". A colon or an equals sign serves only between a name and a value. */
static char find_separator(Cells *cells, const Line *lines, const Line *end) {
    static const char separators[] = "\t;:=, ";
    long scores[sizeof separators] = {0}, plain = 0, best = 0;
    for (const Line *line = lines; line < end; line++) plain += line->kind == LINE_PLAIN;
    for (long s = 0; separators[s]; s++) {
        long seen = 0;
        for (const Line *line = lines; line < end; line++) {
            if (line->kind != LINE_PLAIN || seen++ < plain / 2) continue;
            cells_split(cells, line->text, separators[s]);
            if (strchr(":=", separators[s]) && (cells->count != 2 || cells->texts != 1)) continue;
            scores[s] += cells->numbers;
            for (const Cell *cell = cells->at; cell < cells->at + cells->count; cell++) {
                const char *text = cell->text;
                const bool are_several =
                    strpbrk(text, ";\t") || (strchr(text, ' ') && !text[strspn(text, "0123456789+-.eE ")]);
                scores[s] -= 2 * (are_several && strpbrk(text, "0123456789"));
            }
        }
        if (scores[s] > scores[best]) best = s;
    }
    return separators[best];
}

/* Whether it is a plain line with a number. Its cells are then the reader's. */
static bool holds_number(TableReader *reader, const Line *line) {
    cells_split(&reader->cells, line->text, reader->separator);
    return line->kind == LINE_PLAIN && reader->cells.numbers;
}

/* The numbers of cells in most of the last lines that have numbers, by Boyer and Moore's vote. */
static Cells find_usual_row(TableReader *reader, const Line *lines, const Line *end) {
    Cells usual = {0};
    for (long votes = 0; end > lines;) {
        const bool is_row = holds_number(reader, --end);
        if (!is_row && end->kind == LINE_PLAIN && usual.filled) break;
        if (is_row) votes += reader->cells.filled == usual.filled ? 1 : -1;
        if (is_row && (votes < 0 || (votes == 0 && reader->cells.filled > usual.filled))) {
            usual = (Cells){.count = reader->cells.count, .filled = reader->cells.filled};
            votes = labs(votes);
        }
    }
    return usual;
}

/* The first line that has a number, and is this wide or mostly numbers. */
static const Line *find_row(TableReader *reader, const Line *line, const Line *end, size_t width) {
    const Cells *cells = &reader->cells;
    while (line < end &&
           !(holds_number(reader, line) && (cells->filled >= width || cells->numbers > cells->texts)))
        line++;
    return line;
}

/* Takes lines such as "Column 2: SEFD" or "# (2) SEFD" for units, if each column has one. Returns the line
 * after them. */
static const Line *take_descriptions(Table *table, size_t columns, const Line *start, const Line *end) {
    size_t found = 0;
    for (const Line *line = start; columns > 1 && line < end; line++) {
        char pattern[80];
        snprintf(pattern, sizeof pattern, "*([ \t])%c(col|column)*([ .([])*(0)%zu+([]\t :.\\)=-])[a-z]*",
                 line->kind == LINE_COMMENT ? '?' : '@', found + 1);
        if (!matches(line->text, pattern)) continue;
        const char *text = strpbrk(line->text, "123456789");
        table->about[found].unit = strdup(text + strspn(text, "0123456789]\t :.)=-"));
        if (++found == columns) return line + 1;
    }
    for (; found-- > 0; table->about[found].unit = NULL) free(table->about[found].unit);
    return start;
}

/* Units, the TeX labels that anesthetic writes, or the names that pandas gives to its indices. No two names
 * are equal, so equal cells are units too. */
static bool annotates_header(const Cells *cells, size_t columns) {
    static const char unit[] = "@(?([kc])m|ft|deg?(rees)|rad|?([kMG])Hz|?([km])Jy|?(m)K?(2)|?(k)eV|s|kg|dex|"
                               "log10|[-$[\\(]*|*([! ([])[/^]*([! ([]))";
    size_t units = 0;
    for (size_t j = 0; j < cells->filled; j++) {
        const char *text = cells->at[j].text, *next = cells->at[(j + 1) % cells->filled].text;
        units += *text && (fnmatch(unit, text, FNM_EXTMATCH) == 0 || strcmp(text, next) == 0);
    }
    return (cells->filled < columns && cells->count >= columns) ||
           (cells->filled > 1 && (2 * units > cells->texts || strcmp(cells->at[0].text, "labels") == 0));
}

typedef struct {
    const Line *first, *last; /* the names, and the last line that annotates them; or NULL */
    char separator;
    size_t columns;
    bool lacks_index; /* R quotes its names, and has no cell above its index */
} Header;

/* The last line of words that is as wide as the rows. A comment serves only if no other line does. */
static Header find_header(TableReader *reader, const Line *line, const Line *end, Cells row, char separator) {
    Cells *cells = &reader->cells;
    Header header = {0};
    for (; line < end; line++) {
        cells_split(cells, line->text, separator);
        bool is_prose = false;
        for (size_t j = 0; separator != reader->separator && j < cells->filled; j++)
            is_prose |= matches(cells->at[j].text, "*([! ([]) [!([]*");
        if (!cells->texts || cells->numbers || is_prose) continue;
        const bool from_r = line->text[0] == '"' && cells->filled > 1 && cells->filled + 1 == row.filled;
        const bool fits = from_r || (cells->filled >= row.filled && cells->filled <= row.count);
        if (header.first && line == header.last + 1 && annotates_header(cells, header.columns))
            header.last = line;
        else if (fits && (!header.first || line->kind == LINE_PLAIN || header.first->kind == LINE_COMMENT))
            header = (Header){line, line, separator, cells->filled + from_r, from_r};
    }
    return header;
}

/* It starts as a number does, and has no word as 21cm_power has, and no formula as 1+z has. */
static bool is_garbled_number(const char *text) {
    const bool has_word = matches(text, "*[-+/_a-z][a-z]*"),
               has_unit = matches(text, "?([-+])*([0-9]).+([0-9])*( )+([a-z])");
    return matches(text, "*([-+.,<>~])[0-9]*") && (!has_word || has_unit);
}

/* Where a row has just one number, a slip in it leaves a line of text, which would pass for a header. */
static bool check_header_is_no_row(TableReader *reader, Header header, const Line *row, Error *err) {
    Cells *cells = &reader->cells;
    cells_split(cells, row->text, reader->separator);
    if (cells->numbers != 1 || header.first->kind != LINE_PLAIN) return true;
    size_t j = 0;
    while (cells->at[j].kind == CELL_TEXT || cells->at[j].kind == CELL_EMPTY) j++;
    cells_split(cells, header.first->text, header.separator);
    return j >= cells->filled || !is_garbled_number(cells->at[j].text) ||
           FAIL(err, ERROR_INPUT, NOT_A_NUMBER "; if it names the column, start it with a letter",
                header.first->number, j + 1, cells->at[j].text);
}

/* Below the names, a line that is not full names the unnamed columns. All else there is a unit. */
static bool take_header(Table *table, Header header, Error *err) {
    Cells *cells = &table->reader->cells;
    table->header_line = header.first->number;
    table->names = NEW(table->columns, char *);
    for (const Line *line = header.first; line <= header.last; line++) {
        cells_split(cells, line->text, header.separator);
        for (size_t j = 0; j < table->columns; j++) {
            const size_t cell = j - header.lacks_index;
            const char *text = cell < cells->filled ? cells->at[cell].text : "";
            const bool is_name =
                line == header.first || (!*table->names[j] && cells->filled < table->columns);
            char **field = is_name ? &table->names[j] : &table->about[j].unit;
            if (*field && !*text) continue;
            free(*field);
            *field = cell_as_name(text);
        }
    }
    return table_check_names(table, err) || FAIL_IN(err, "line %zu", table->header_line);
}

/* Without a header. Where spaces separate cells, one that does not fit cannot be told from a title. */
static bool take_preamble(Table *table, const Line *lines, const Line *start, const Line *end, Error *err) {
    TableReader *reader = table->reader;
    size_t size;
    FILE *out = open_memstream(&table->preamble, &size);
    for (const Line *line = lines; line < end; line++) fprintf(out, "%s\n", line->text);
    fclose(out);
    while (strchr("\t;,", reader->separator) && end-- > start)
        if (end->kind == LINE_PLAIN && !holds_number(reader, end) && reader->cells.filled > 1)
            return FAIL(err, ERROR_INPUT, "line %zu names %zu columns, but the rows below it have %zu",
                        end->number, reader->cells.filled, table->columns);
    return true;
}

/* Whether the cells are 0,1,2 from this one on, as pandas heads columns that have no names. */
static bool count_from(const Cells *cells, size_t first) {
    size_t j = first;
    while (j < cells->filled && cells->at[j].is_bare && cells->at[j].value == j - first) j++;
    return j == cells->filled;
}

bool table_read_head(Table *table, Line *lines, size_t n, size_t *n_head, Error *err) {
    TableReader *reader = table->reader;
    const Line *end = lines + n;
    reader->separator = find_separator(&reader->cells, lines, end);
    const Cells row = find_usual_row(reader, lines, end);
    const Line *first_row = find_row(reader, lines, end, row.filled);
    if (first_row == end)
        return FAIL(
            err, ERROR_INPUT,
            "holds no row of numbers such as -1234.5, separated by commas, semicolons, tabs or spaces");
    if (row.filled > TABLE_COLUMNS_MAX)
        return FAIL(err, ERROR_INPUT, "has %zu columns, and the limit is %d", row.filled, TABLE_COLUMNS_MAX);
    const bool has_index = reader->cells.at[0].kind == CELL_EMPTY,
               counts = count_from(&reader->cells, has_index);

    table_allocate(table, 0, row.count);
    const Line *start = take_descriptions(table, row.filled, lines, first_row);
    Header header = find_header(reader, start, first_row, row, reader->separator);
    /* numpy.savetxt writes its header as it was typed, whatever the delimiter. */
    for (const char *other = "\t;, "; *other && !header.first && row.filled > 1; other++)
        header = find_header(reader, start, first_row, row, *other);
    if (header.first && !check_header_is_no_row(reader, header, first_row, err)) return false;
    table->columns = header.first ? header.columns : row.filled;
    if (header.first && header.last->kind == LINE_PLAIN)
        first_row = find_row(reader, header.last + 1, end, 0);
    *n_head = first_row - lines;
    if (header.first) return take_header(table, header, err);
    if (counts && !has_index) lines[*n_head].kind = LINE_COUNTING;
    *n_head += table->about[0].is_index = counts && has_index;
    return take_preamble(table, lines, start, first_row, err);
}
