#include "simulator_job.h"

#include "dawn21/parallel/node.h"
#include "dawn21/signal/simulation.h"

Simulator *job_simulator(const Invocation *call, const char *database, Error *err) {
    const Job *job = call->job;
    const SimulatorConfig config = {.campaign = &job->campaign,
                                    .signal = &job->signal,
                                    .astro = &job->astro,
                                    .telescope = &job->telescope,
                                    .prior = &job->prior,
                                    .settings = &job->settings,
                                    .database = database};
    Simulator *simulator = simulator_create(&config, err);
    if (ranks_agree(call->ranks, simulator != NULL, err)) return simulator;
    simulator_destroy(simulator);
    return NULL;
}

bool job_fits(const Invocation *call, Error *err) {
    const Job *job = call->job;
    const Node node = tightest_node(call->ranks);
    const int group = job->campaign.ranks_per_simulation;
    const bool master_is_here = node.ranks == call->ranks.size && node.ranks > group; /* and holds no box */
    return job->campaign.simulator != SIMULATOR_LIGHTCONE ||
           simulation_fits(&job->signal, group, node.bytes / (node.ranks - master_is_here), err) ||
           FAIL_IN(err, "campaign.ranks_per_simulation");
}

Scheduler job_scheduler(const Invocation *call) {
    const Scheduler scheduler = scheduler_create(call->ranks, call->job->campaign.ranks_per_simulation);
    const int idle = call->ranks.size - scheduler.has_master - scheduler.groups * scheduler.group_size;
    if (idle && is_root(call->ranks))
        warning(
            "%d rank(s) stay idle; use a multiple of campaign.ranks_per_simulation, plus one for the master",
            idle);
    return scheduler;
}
