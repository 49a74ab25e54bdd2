/* Layouts and blocks of rows in memory. */
#include "row_file.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

int row_layout_add(RowLayout *layout, Column column) {
    assert(layout->count < COLUMNS_MAX);
    layout->columns[layout->count] = column;
    return layout->count++;
}

int row_layout_find(const RowLayout *layout, const char *name) {
    for (int c = 0; c < layout->count; c++)
        if (strcmp(layout->columns[c].name, name) == 0) return c;
    return -1;
}

bool row_layouts_equal(const RowLayout *a, const RowLayout *b) {
    bool equal = a->count == b->count;
    for (int c = 0; equal && c < a->count; c++) {
        const Column *x = &a->columns[c], *y = &b->columns[c];
        equal = strcmp(x->name, y->name) == 0 && x->type == y->type && x->bulky == y->bulky &&
                shapes_equal(x->shape, y->shape);
    }
    return equal;
}

size_t column_bytes(const Column *column) {
    return shape_count(column->shape) * value_size(column->type);
}

size_t row_bytes(const RowLayout *layout) {
    size_t bytes = sizeof(uint64_t) + sizeof(Reason);
    for (int c = 0; c < layout->count; c++) bytes += column_bytes(&layout->columns[c]);
    return bytes;
}

Shape shape_of_rows(const Column *column, size_t rows) {
    Shape shape = {column->shape.rank + 1, {rows}};
    for (int axis = 0; axis < column->shape.rank; axis++) shape.dims[axis + 1] = column->shape.dims[axis];
    return shape;
}

size_t rows_per_block(const RowLayout *layout) {
    enum { MAX_BYTES = 4 << 20, MAX_ROWS = 2048 };
    const size_t rows = MAX_BYTES / row_bytes(layout);
    return rows < 1 ? 1 : rows < MAX_ROWS ? rows : MAX_ROWS;
}

enum { ALIGNMENT = 8 };

size_t row_block_bytes(const RowLayout *layout, size_t count) {
    return count * row_bytes(layout) + layout->count * ALIGNMENT;
}

RowBlock row_block_in(void *memory, const RowLayout *layout, size_t first, size_t count) {
    RowBlock block = {.layout = layout, .first = first, .count = count, .done = memory};
    block.failures = (Reason *)(block.done + count);
    char *next = (char *)(block.failures + count);
    for (int c = 0; c < layout->count; c++) {
        block.columns[c] = next;
        next += (count * column_bytes(&layout->columns[c]) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    return block;
}

void *row_entry(const RowBlock *block, int column, size_t i) {
    return (char *)block->columns[column] + i * column_bytes(&block->layout->columns[column]);
}

static void row_clear(RowBlock *block, size_t i) {
    block->done[i] = 0;
    for (int c = 0; c < block->layout->count; c++)
        memset(row_entry(block, c, i), 0, column_bytes(&block->layout->columns[c]));
}

void row_fail(RowBlock *block, size_t i, const Error *reason) {
    row_clear(block, i);
    snprintf(block->failures[i], sizeof(Reason), "%.*s", (int)sizeof(Reason) - 1,
             *reason->text ? reason->text : "no reason given");
}

/* The CRC-32 of the row's number and its ordinary columns fills the low half, and that of its bulky columns
 * the high half, with one bit set so that the whole is never zero. */
uint64_t row_marker(const RowBlock *block, size_t i, Bulk bulk) {
    const uint64_t row = block->first + i;
    uint64_t sums[2];
    sums[0] = sums[1] = crc32_z(0, (const Bytef *)&row, sizeof row);
    for (int c = 0; c < block->layout->count; c++) {
        const Column *column = &block->layout->columns[c];
        if (column->bulky && bulk == SKIP_BULKY) continue;
        sums[column->bulky] = crc32_z(sums[column->bulky], row_entry(block, c, i), column_bytes(column));
    }
    return (sums[1] | 1) << 32 | sums[0];
}

const char *row_state_name(RowState state) {
    static const char *const names[] = {"missing", "done", "failed", "damaged"};
    return names[state];
}

RowTally rows_tally(const uint8_t *states, size_t rows) {
    RowTally tally = {0};
    for (size_t row = 0; row < rows; row++)
        if (tally.count[states[row]]++ == 0) tally.first[states[row]] = row;
    return tally;
}

void rows_warn(const char *path, const RowTally *tally) {
    if (tally->count[ROW_FAILED])
        warning("%s: %zu failed row(s), from row %zu, are left out, so the rest may not follow the prior; "
                "dawn21 info gives the reasons",
                path, tally->count[ROW_FAILED], tally->first[ROW_FAILED]);
    if (tally->count[ROW_DAMAGED])
        warning(
            "%s: %zu damaged row(s), from row %zu, are left out; the command that made the file redoes them",
            path, tally->count[ROW_DAMAGED], tally->first[ROW_DAMAGED]);
}
