/* simulator_job.h: the simulator, the scheduler and the campaign that a job describes. */
#pragma once

#include "command.h"

#include "dawn21/campaign/campaign.h"

/* Collective. `database` is where a campaign writes, or NULL. The job must outlive the simulator. */
Simulator *job_simulator(const Invocation *call, const char *database, Error *err);
/* The same on this rank alone. */
Simulator *job_simulator_alone(const Job *job, const char *database, Error *err);
/* Collective. Whether the nodes have the memory for a lightcone on every group of ranks. */
bool job_fits(const Invocation *call, Error *err);
/* Collective. With groups of campaign.ranks_per_simulation. Warns if that leaves ranks idle. */
Scheduler job_scheduler(const Invocation *call);

Campaign job_campaign(const Invocation *call, Simulator *simulator, const char *database);
/* Collective. Runs it, or under --dry-run prints its cost. */
bool job_campaign_run(const Invocation *call, const Scheduler *scheduler, const Campaign *campaign,
                      Error *err);
