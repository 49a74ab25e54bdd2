#include "../unit.h"

#include "dawn21/parallel/scheduler.h"
#include "dawn21/parallel/stop.h"

enum { TASKS = 200, NONE = TASKS };

typedef struct {
    Ranks group;
    size_t failing, stopping, refused; /* tasks */
    int collected[TASKS], failures;
    double results[TASKS];
} Sums;

/* Every rank of the group adds the task's number. */
static bool work(void *context, size_t task, void *result, Error *err) {
    const Sums *sums = context;
    *(double *)result = task;
    ranks_sum(sums->group, result, 1);
    if (task == sums->stopping) return stopped(err);
    return task != sums->failing || FAIL(err, ERROR_FAILED, "task %zu", task);
}

static bool collect(void *context, size_t task, const void *result, const Error *failure, Error *err) {
    Sums *sums = context;
    sums->collected[task]++;
    sums->failures += failure != NULL;
    if (result) sums->results[task] = *(const double *)result;
    return task != sums->refused || FAIL(err, ERROR_INPUT, "refused");
}

static bool run(Sums *sums, int group_size, size_t count, Error *err) {
    Scheduler scheduler = scheduler_create(ranks_of(MPI_COMM_WORLD), group_size);
    sums->group = scheduler.group;
    const bool ok = scheduler_run(&scheduler, &(Tasks){count, sizeof(double), work, collect, sums}, err);
    ranks_broadcast(scheduler.all, sums, sizeof *sums);
    scheduler_destroy(&scheduler);
    return ok;
}

TEST(every_task_is_collected_once_for_any_group_and_count) {
    const int ranks = ranks_of(MPI_COMM_WORLD).size;
    for (int group_size = 1; group_size <= 3; group_size++) {
        for (size_t count = 0; count <= TASKS; count = 3 * count + 1) {
            Sums sums = {.failing = NONE, .stopping = NONE, .refused = NONE};
            Error err;
            assert_ok(run(&sums, group_size, count, &err), err);
            for (size_t task = 0; task < TASKS; task++) assert_int_equal(sums.collected[task], task < count);
            for (size_t task = 0; task < count; task++)
                assert_near(sums.results[task], task * fmin(group_size, ranks), 0);
        }
    }
}

TEST(a_failed_task_is_a_result_and_the_others_go_on) {
    Sums sums = {.failing = 7, .stopping = NONE, .refused = NONE};
    Error err;
    assert_ok(run(&sums, 1, TASKS, &err), err);
    assert_int_equal(sums.failures, 1);
    assert_near(sums.results[7], 0, 0);
    assert_near(sums.results[TASKS - 1], TASKS - 1, 0);
}

TEST(a_refusal_reaches_every_rank) {
    Sums sums = {.failing = NONE, .stopping = NONE, .refused = 0};
    Error err;
    assert_false(run(&sums, 1, TASKS, &err));
    assert_int_equal(err.code, ERROR_INPUT);
    assert_string_equal(err.text, "refused");
}

TEST(a_stop_keeps_the_tasks_before_it) {
    Sums sums = {.failing = NONE, .stopping = 20, .refused = NONE};
    Error err;
    assert_false(run(&sums, 1, TASKS, &err));
    assert_int_equal(err.code, ERROR_STOPPED);
    for (size_t task = 0; task <= 20; task++) assert_int_equal(sums.collected[task], task < 20);
}

RUN_MPI_TESTS(cmocka_unit_test(every_task_is_collected_once_for_any_group_and_count),
              cmocka_unit_test(a_failed_task_is_a_result_and_the_others_go_on),
              cmocka_unit_test(a_refusal_reaches_every_rank),
              cmocka_unit_test(a_stop_keeps_the_tasks_before_it))
