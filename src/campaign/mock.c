#include "dawn21/campaign/mock.h"

#include <string.h>

typedef struct {
    Simulator *simulator;
    Ranks group;
    Seeds seeds;
    double *data;
} Mock;

static bool simulate(void *context, size_t task, void *result, Error *err) {
    (void)task;
    const Mock *mock = context;
    const Trial trial = {.theta = mock->simulator->fiducial, .seeds = mock->seeds, .data = result};
    return mock->simulator->simulate(mock->simulator, mock->group, &trial, err);
}

static bool collect(void *context, size_t task, const void *result, const Error *failure, Error *err) {
    (void)task;
    const Mock *mock = context;
    if (failure) return FAIL(err, failure->code, "the mock observation: %s", failure->text);
    memcpy(mock->data, result, mock->simulator->n_data * sizeof(double));
    return true;
}

bool mock_observe(const Scheduler *scheduler, Simulator *simulator, uint64_t campaign_seed, double *data,
                  Error *err) {
    Mock mock = {simulator, scheduler->group, row_seeds(seed_derive(campaign_seed, "mock", 0), 0), NULL};
    mock.data = data;
    const Tasks tasks = {.count = 1,
                         .result_bytes = simulator->n_data * sizeof(double),
                         .work = simulate,
                         .collect = collect,
                         .context = &mock};
    return scheduler_run(scheduler, &tasks, err);
}
