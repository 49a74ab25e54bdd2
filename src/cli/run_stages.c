#include "run_stages.h"

#include "dawn21/parallel/stop.h"

#include <string.h>

/* --overwrite replaces only what cannot be resumed. Results depend on the settings alone, so the outcome is
 * the same, and trying another estimator does not cost the database. */
static bool run_stage(const Stage *stage, const Invocation *call, const RunFolder *folder, Error *err) {
    Invocation resuming = *call;
    resuming.overwrite = false;
    return stop_check(call->ranks, err) &&
           (stage->run(&resuming, folder, err) ||
            (call->overwrite && err->code == ERROR_INPUT && stage->run(call, folder, err)));
}

static size_t count_wanted(const Invocation *call, const Stage *stages) {
    size_t count = 0;
    for (size_t i = 0; stages[i].name; i++)
        if (call->n_inputs == 0 || strcmp(stages[i].name, call->inputs[0]) == 0) count = i + 1;
    return count;
}

bool run_stages_check(const Invocation *call, const Stage *stages, Error *err) {
    return count_wanted(call, stages) > 0 ||
           FAIL(err, ERROR_INPUT, "'%s' is not campaign, train, infer or sbc; a job file goes after --job",
                call->inputs[0]);
}

bool run_stages(const Invocation *call, const Stage *stages, Error *err) {
    RunFolder folder;
    run_folder_name(&folder, call->output);
    Invocation inner = *call;
    inner.keeps_in = call->overwrite ? call->output : NULL;
    Lock lock = {.descriptor = -1};
    bool ok = ranks_agree(call->ranks, !is_root(call->ranks) || run_folder_enter(&folder, &lock, err), err);
    for (size_t i = 0; ok && i < count_wanted(call, stages); i++)
        ok = run_stage(&stages[i], &inner, &folder, err);
    lock_release(&lock);
    return ok;
}
