#include "dawn21/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *err, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    err->code = code;
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
}

void error_add_context(Error *err, const char *format, ...) {
    const Error cause = *err;
    char context[sizeof err->text / 2]; /* a long path must leave room for the cause */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(err, cause.code, "%s: %s", context, cause.text);
}

void warning(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "dawn21: warning: %s\n", text);
}
