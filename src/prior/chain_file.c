#include "dawn21/prior/chain.h"

#include "dawn21/base/memory.h"
#include "dawn21/base/table.h"

#include <math.h>
#include <string.h>

typedef enum { COLUMN_UNKNOWN, COLUMN_PARAMETER, COLUMN_WEIGHT, COLUMN_IGNORED } Role;

static const char *name_among(const char *name, const Name *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (table_names_match(name, names[i])) return names[i];
    return NULL;
}

/* Of a column that is no parameter. Samplers write their likelihoods and counters beside the samples. */
static Role other_role(const char *name, double first_value) {
    static const char *const bookkeeping[] = {"lnl",    "ln_l",  "lnp",      "ln_p", "logl", "log_l",
                                              "logp",   "log_p", "minuslog", "chi",  "step", "iter",
                                              "walker", "chain", "draw",     "index"};
    if (table_names_match(name, "weight") || table_names_match(name, "weights")) return COLUMN_WEIGHT;
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
        if (strncasecmp(name, bookkeeping[i], strlen(bookkeeping[i])) == 0) return COLUMN_IGNORED;
    return isnan(first_value) ? COLUMN_IGNORED : COLUMN_UNKNOWN;
}

/* A parameter without a column stays flat, so a misspelt one would go unnoticed. */
static bool check_names(const Table *table, const Prior *box, const Role *roles, Error *err) {
    const char *missing = NULL;
    size_t found = 0;
    for (size_t j = box->size; j-- > 0;) {
        const bool has_column = table_column(table, box->names[j]) >= 0;
        found += has_column;
        if (!has_column) missing = box->names[j];
    }
    for (size_t c = 0; missing && c < table->columns; c++)
        if (roles[c] == COLUMN_UNKNOWN)
            return FAIL(err, ERROR_INPUT,
                        "%s: has no column %s, and one of the unknown name '%s'; rename or remove that",
                        table->path, missing, table->names[c]);
    return found ||
           FAIL(err, ERROR_INPUT, "%s: has no column for any of the parameters that vary", table->path);
}

static bool take_weights(const Table *table, size_t column, Chain *chain, Error *err) {
    for (size_t i = 0; i < table->rows; i++) {
        chain->weights[i] = table_at(table, i, column);
        if (!(chain->weights[i] >= 0 && isfinite(chain->weights[i])))
            return FAIL(err, ERROR_INPUT, "%s: line %zu: a weight must be a number, 0 or more", table->path,
                        table->lines[i]);
    }
    return chain_effective_rows(chain) > 0 || FAIL(err, ERROR_INPUT, "%s: every weight is 0", table->path);
}

static bool take_columns(const Table *table, const Role *roles, const char *const *names, Chain *chain,
                         Error *err) {
    for (size_t i = 0; i < table->rows; i++) chain->weights[i] = 1;
    for (size_t c = 0, taken = 0; c < table->columns; c++) {
        if (roles[c] == COLUMN_WEIGHT && !take_weights(table, c, chain, err)) return false;
        if (roles[c] != COLUMN_PARAMETER) continue;
        if (!table_check_column(table, c, err)) return false;
        for (size_t i = 0; i < table->rows; i++)
            chain->values[i * chain->columns + taken] = table_at(table, i, c);
        snprintf(chain->names[taken++], sizeof(Name), "%s", names[c]);
    }
    return true;
}

/* As happens to a column in other units, or without its logarithm. */
static bool check_overlap(const char *path, const Chain *chain, const Prior *box, Error *err) {
    for (size_t c = 0; c < chain->columns; c++) {
        const int j = prior_find(box, chain->names[c]);
        size_t inside = 0;
        for (size_t i = 0; j >= 0 && i < chain->rows; i++) {
            const double value = chain->values[i * chain->columns + c];
            inside += value >= box->low[j] && value <= box->high[j];
        }
        if (j >= 0 && inside == 0)
            return FAIL(err, ERROR_INPUT,
                        "%s: no value of %s lies in its range, %g to %g; dawn21 --help gives its unit", path,
                        chain->names[c], box->low[j], box->high[j]);
    }
    return true;
}

bool chain_read(const char *path, const Prior *box, const Name *others, size_t n_others, Chain *chain,
                Error *err) {
    Table table;
    if (!table_read(path, TABLE_TEXT, &table, err)) return false;
    bool ok = table.names || table.columns == box->size ||
              FAIL(err, ERROR_INPUT, "%s: has no header, and %zu columns for %zu parameters", path,
                   table.columns, box->size);
    Role *roles = NEW(Role, table.columns);
    const char **names = NEW(const char *, table.columns);
    size_t parameters = 0;
    for (size_t c = 0; ok && c < table.columns; c++) {
        names[c] = table.names ? name_among(table.names[c], box->names, box->size) : box->names[c];
        if (table.names && !names[c]) names[c] = name_among(table.names[c], others, n_others);
        roles[c] =
            table.names && !names[c] ? other_role(table.names[c], table_at(&table, 0, c)) : COLUMN_PARAMETER;
        parameters += names[c] != NULL;
    }
    *chain = chain_create(table.rows, parameters);
    ok = ok && (!table.names || check_names(&table, box, roles, err)) &&
         take_columns(&table, roles, names, chain, err) && check_overlap(path, chain, box, err);
    if (!ok) chain_free(chain);
    free(roles);
    free(names);
    table_free(&table);
    return ok;
}
