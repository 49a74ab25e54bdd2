#include "../unit.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/random.h"
#include "dawn21/table/table.h"

#include <string.h>
#include <unistd.h>

static bool read_text(const char *text, TableCells accepted, Table *table, Error *err) {
    char path[] = P_tmpdir "/dawn21-table-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    fputs(text, file);
    fclose(file);
    const bool ok = table_read(path, accepted, table, err);
    unlink(path);
    return ok;
}

TEST(every_way_to_save_a_table_gives_the_same_numbers) {
    static const char *const texts[] = {
        "east,north\n1.5,-2\n30,0.25\n",
        "\uFEFFEast,North\r\n1.5,-2\r\n30,0.25",
        "east;north\n1,5;-2\n30;0,25\n",
        "east\tnorth\n1.5\t-2\n30\t0.25\n",
        "# east north\n  1.5   -2\n 30  2.5e-1 # a remark\n",
        "# east (m)  north [m over sea]\n1.5 -2\n30 0.25\n",
        "Stations of 2016\n\neast,north\n1.5,-2\n,\n\n30,0.25\n\n",
        "\"east\",\"north\"\n\"1.5\",\"\u22122\"\n\"30\",\"0.25\"\n",
        ",east,north\n0,1.5,-2\n1,30,0.25\n",
        "east,north,,\n1.5,-2,,\n30,0.25,,\n",
        "```csv\neast,north\n1.5,-2\n30,0.25\n```\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Table table;
        Error err;
        assert_ok(read_text(texts[i], TABLE_FINITE, &table, &err), err);
        assert_int_equal(table.rows * 10 + table.columns, 22);
        assert_memory_equal(table.values, ((double[]){1.5, -2, 30, 0.25}), 4 * sizeof(double));
        assert_int_equal(table_column(&table, "north"), 1);
        assert_int_equal(table_column(&table, "nor"), -1);
        table_free(&table);
    }
}

TEST(a_doubtful_table_is_refused_with_its_cause) {
    static const struct {
        const char *text, *cause;
    } cases[] = {
        {"", "empty"},
        {"a,b\n", "no row of numbers"},
        {"a,b\n1,2\n3\n4,5\n", "line 3 has 1 cells"},
        {"a,A\n1,2\n", "two columns are named"},
        {"a;b\n1,234;2\n", "decimals or thousands"},
        {"name,a\nS1,2\nS2,3\nTotal,5\n", "line 4: 'Total'"},
        {"S1 1 2\nS2 3 4 5\nS3 6 7 8\n", "line 1 has 3 cells"},
        {"1.2.3\n4.5\n6.5\n", "line 1, column 1: '1.2.3' is not a number"},
        {"0.5x\n4.5\n", "line 1, column 1: '0.5x'"},
        {"-0.5 mK\n4.5\n", "line 1, column 1: '-0.5 mK'"},
        {"power\n1e-\n4.5\n", "line 2, column 1: '1e-'"},
        {"flux: --1.5\nsize: 2\nage: 3\n", "line 1, column 2: '--1.5'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Table table;
        Error err;
        assert_false(read_text(cases[i].text, TABLE_TEXT, &table, &err));
        if (!strstr(err.text, cases[i].cause)) fail_msg("%s", err.text);
    }
}

TEST(the_name_of_a_sole_column_may_start_with_a_digit) {
    static const char *const names[] = {"21cm_power", "21cm", "1.4GHz_flux", "1+z", "3D_P", "21 cm", "z8.5"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[64];
        snprintf(text, sizeof text, "%s\n1.5\n2.5\n", names[i]);
        Table table;
        Error err;
        assert_ok(read_text(text, TABLE_FINITE, &table, &err), err);
        assert_int_equal(table.rows, 2);
        assert_string_equal(table.names[0], names[i]);
        table_free(&table);
    }
}

TEST(a_gap_between_tabs_keeps_its_row_and_column) {
    Table table;
    Error err;
    assert_ok(read_text("#a\tb\tc\nC0\t\t2\nC1\t3\t4\nC2\t5\t6\n", TABLE_TEXT, &table, &err), err);
    assert_int_equal(table.rows, 3);
    assert_near(table_at(&table, 0, 2), 2, 0);
    assert_false(table_check_column(&table, 1, &err));
    assert_non_null(strstr(err.text, "line 2, column 2"));
    table_free(&table);
}

TEST(a_spreadsheet_error_is_a_gap_and_not_a_comment) {
    Table table;
    Error err;
    const char *text = "#A,B\n1,2\n#DIV/0!,3\n#NOTE 7,8\n#N/A,4\n5,#NAME?\n";
    assert_ok(read_text(text, TABLE_GAPS, &table, &err), err);
    assert_int_equal(table.rows, 4);
    assert_true(isnan(table_at(&table, 1, 0)) && table_at(&table, 1, 1) == 3 &&
                isnan(table_at(&table, 3, 1)));
    table_free(&table);
    assert_false(read_text(text, TABLE_FINITE, &table, &err));
    assert_non_null(strstr(err.text, "line 3"));
}

TEST(random_text_is_refused_or_gives_finite_numbers) {
    static const char *const pieces[] = {"1",  "2.5", "-",  "e",  "a",  ",", ",", ";", " ",
                                         "\t", "\n",  "\n", "\r", "\"", "#", "(", ")", "nan"};
    Rng rng = rng_stream(1, "tables", 0);
    int accepted = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char text[256] = "", *end = text;
        for (size_t n = rng_below(&rng, 30); n-- > 0;)
            end = stpcpy(end, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        Table table;
        if (!read_text(text, TABLE_FINITE, &table, &(Error){0})) continue;
        accepted++;
        assert_true(table.rows > 0 && table.columns > 0);
        for (size_t i = 0; i < table.rows * table.columns; i++) assert_true(isfinite(table.values[i]));
        table_free(&table);
    }
    assert_in_range(accepted, 30, 2000);
}

/* Also the numbers halfway between two doubles, which are the hardest to round. */
TEST(numbers_are_rounded_as_the_c_library_rounds_them) {
    enum { ROWS = 30000, CELL_BYTES = 40 };
    Rng rng = rng_stream(1, "numbers", 0);
    char *text = NEW(ROWS * CELL_BYTES, char), *end = text;
    for (int i = 0; i < ROWS; i++) {
        const double value = rng_normal(&rng) * pow(10, (i % 10 ? 8 : 70) * rng_normal(&rng) / 2);
        const long double halfway = 0.5L * value + 0.5L * nextafter(value, 0);
        end += sprintf(end, i % 2 ? "%.*Le\n" : "%.*Lg\n", i % 3 ? 18 : (int)rng_below(&rng, 25), halfway);
    }
    Table table;
    Error err;
    assert_ok(read_text(text, TABLE_FINITE, &table, &err), err);
    assert_int_equal(table.rows, ROWS);
    end = text;
    for (int i = 0; i < ROWS; i++) assert_true(table.values[i] == strtod(end, &end));
    table_free(&table);
    free(text);
}

TEST(a_long_table_is_read_again_row_by_row) {
    char path[] = P_tmpdir "/dawn21-table-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    fputs("\uFEFFid;a;b\r\n", file);
    for (int i = 0; i < 1000; i++)
        fprintf(file, "%d;\u2212%d,5;7%s", 3 * i, i, i % 3 ? "\r\n" : "\r# note\n\n");
    fclose(file);
    Table tables[2] = {0};
    Error err;
    assert_ok(table_open_pair((const char *[]){path, path}, tables, &err), err);
    assert_true(!tables[1].values && tables[1].rows == 1000 && tables[1].columns == 2);
    double row[2];
    for (int i = 0; i < 1000; i++) {
        const int at = i < 500 ? i : 617 * i % 1000;
        assert_ok(table_fetch(&tables[1], at, row, &err), err);
        assert_true(row[0] == -at - 0.5 && row[1] == 7 && tables[1].index[at] == 3 * at);
    }
    assert_int_equal(truncate(path, 100), 0);
    assert_false(table_fetch(&tables[0], 500, row, &err));
    assert_non_null(strstr(err.text, "was changed"));
    unlink(path);
    for (int k = 0; k < 2; k++) table_free(&tables[k]);
}

/* Whether the bytes, as a .npy file, are a table. */
static bool read_array(const char *bytes, size_t size, Table *table, Error *err) {
    char path[] = P_tmpdir "/dawn21-table-XXXXXX.npy";
    FILE *file = fdopen(mkstemps(path, 4), "w");
    fwrite(bytes, 1, size, file);
    fclose(file);
    const bool ok = table_read(path, TABLE_GAPS, table, err);
    unlink(path);
    return ok;
}

TEST(a_damaged_array_is_refused_or_read_within_its_bounds) {
    static const char *const headers[] = {
        "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 2), }",
        "{'descr': [('a', '|i1'), ('b', '|i1')], 'fortran_order': False, 'shape': (2,), }"};
    Rng rng = rng_stream(1, "arrays", 0);
    for (int trial = 0; trial < 2000; trial++) {
        const char *header = headers[trial % 2];
        char bytes[128];
        size_t size = sprintf(bytes, "\x93NUMPY\1%c%c%c%s\1\2\3\xff", 0, (int)strlen(header), 0, header);
        if (trial > 1) bytes[rng_below(&rng, size)] = "0129 ,()[]'f\xff"[rng_below(&rng, 14)];
        if (trial % 10 == 9) size = rng_below(&rng, size);
        Table table;
        Error err;
        const bool ok = read_array(bytes, size, &table, &err);
        assert_true(ok ? trial % 10 != 9 : trial > 1 && err.code == ERROR_INPUT);
        if (ok && trial < 2) assert_true(table_at(&table, 0, 1) == 3 - trial && table_at(&table, 1, 1) == -1);
        table_free(&table);
    }
}

TEST(a_column_with_a_large_offset_is_written_with_more_digits) {
    char text[100] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    table_write_rows(out, (double[]){2460000.123456789, 1 / 3.0, 2460000.5, 2}, 2, 2, ',');
    fclose(out);
    assert_string_equal(text, "2460000.12345679,0.3333333333\n2460000.5,2\n");
}

TEST(a_name_is_never_written_as_a_formula) {
    char text[100] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    table_write_names(out, (const Name[]){"=1+1", "a,b", "c"}, 3);
    fclose(out);
    assert_string_equal(text, "'=1+1,\"a,b\",c\n");
}

RUN_TESTS(cmocka_unit_test(every_way_to_save_a_table_gives_the_same_numbers),
          cmocka_unit_test(a_doubtful_table_is_refused_with_its_cause),
          cmocka_unit_test(the_name_of_a_sole_column_may_start_with_a_digit),
          cmocka_unit_test(a_gap_between_tabs_keeps_its_row_and_column),
          cmocka_unit_test(a_spreadsheet_error_is_a_gap_and_not_a_comment),
          cmocka_unit_test(random_text_is_refused_or_gives_finite_numbers),
          cmocka_unit_test(numbers_are_rounded_as_the_c_library_rounds_them),
          cmocka_unit_test(a_long_table_is_read_again_row_by_row),
          cmocka_unit_test(a_damaged_array_is_refused_or_read_within_its_bounds),
          cmocka_unit_test(a_column_with_a_large_offset_is_written_with_more_digits),
          cmocka_unit_test(a_name_is_never_written_as_a_formula))
