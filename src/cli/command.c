#include "command.h"

#include <stdlib.h>

/* A command may change its job, so each gets a copy. */
bool call_command(const Invocation *call, const Command *command, const char *input, const char *second_input,
                  const char *output, Error *err) {
    Invocation inner = *call;
    inner.job = job_copy(call->job);
    inner.inputs = (const char *[]){input, second_input};
    inner.n_inputs = (input != NULL) + (second_input != NULL);
    inner.output = output;
    const bool ok = command->run(&inner, err);
    free(inner.job);
    fflush(stdout);
    return ok;
}
