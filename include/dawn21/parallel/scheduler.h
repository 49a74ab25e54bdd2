/* scheduler.h: hands numbered tasks to groups of ranks, and takes back a result or an error for each.
 * The root is the master. It sleeps between messages, so it needs no core of its own. Where the ranks are too
 * few for a master beside one group, they all form that group and take the tasks in turn. */
#pragma once

#include "dawn21/parallel/ranks.h"

typedef struct {
    Ranks all;   /* a communicator of the scheduler's own */
    Ranks group; /* the ranks that share a task with this one; meaningless unless `works` */
    bool works;  /* false on the master and on ranks left over, which need no workspace */
    int groups, group_size;
    bool has_master;
} Scheduler;

/* Both are collective. Keep one for as many runs as there are. */
Scheduler scheduler_create(Ranks ranks, int group_size);
void scheduler_destroy(Scheduler *scheduler);

typedef struct {
    size_t count;
    size_t result_bytes;
    /* Collective over one group. The result and the error of the group's root are the ones that count. */
    bool (*work)(void *context, size_t task, void *result, Error *err);
    /* On the root of all ranks, in any order. `failure` is NULL if the task succeeded, and `result` is NULL
     * if it did not. Returning false ends the run. Not called for a task that failed with ERROR_STOPPED. */
    bool (*collect)(void *context, size_t task, const void *result, const Error *failure, Error *err);
    void *context;
} Tasks;

/* Collective; every rank gives the same count. Tasks start in order. Fails on every rank with collect()'s
 * error, or with ERROR_STOPPED if a stop signal left tasks undone. Tasks under way are collected first. */
bool scheduler_run(const Scheduler *scheduler, const Tasks *tasks, Error *err);
