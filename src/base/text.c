#include "dawn21/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* In place: `plain` is padded with spaces to the same length. */
static void replace_all(char *text, const char *typeset, const char *plain) {
    while ((text = strstr(text, typeset))) memcpy(text, plain, strlen(typeset));
}

bool text_load(const char *path, char **text, Error *err) {
    FILE *file = fopen(path, "r");
    if (!file) return FAIL(err, ERROR_INPUT, "%s", strerror(errno));
    size_t capacity = 0;
    const ssize_t size = getdelim(text, &capacity, '\0', file);
    const int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (size <= 0) return FAIL(err, ERROR_INPUT, "%s", cause ? strerror(cause) : "the file is empty");
    if ((*text)[size - 1] == '\0')
        return FAIL(err, ERROR_INPUT, "not plain text; save it as text or CSV, in UTF-8");
    replace_all(*text, "\uFEFF", "   ");
    replace_all(*text, "\u00A0", "  ");
    replace_all(*text, "\u2212", "  -");
    return true;
}

char *text_cut_line(char **text) {
    char *line = *text, *end = strpbrk(line, "\r\n");
    *text = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    if (end) *end = '\0';
    return line;
}
