/* simulator_job.h: the simulator and the scheduler that a job describes. */
#pragma once

#include "command.h"

#include "dawn21/campaign/campaign.h"

/* Collective. `database` is where a campaign writes, or NULL. The job must outlive the simulator. */
Simulator *job_simulator(const Invocation *call, const char *database, Error *err);
/* Collective. With groups of campaign.ranks_per_simulation. Warns if that leaves ranks idle. */
Scheduler job_scheduler(const Invocation *call);
/* The campaign that fills `database`. */
Campaign job_campaign(const Invocation *call, const char *database, Simulator *simulator);
/* Collective. Checks that the campaign can start or resume, and gives the root the cost of what is left. */
bool job_campaign_cost(const Invocation *call, const Campaign *campaign, Cost *cost, Error *err);
