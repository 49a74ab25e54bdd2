/* observe_database.h: the form of `observe` that takes a database. */
#pragma once

#include "command.h"

/* False too for a file that cannot be opened. */
bool is_database(const char *path);
bool observe_database(const Invocation *call, Error *err);
