/* mock.h: an observation of a known truth. */
#pragma once

#include "dawn21/campaign/simulator.h"
#include "dawn21/parallel/scheduler.h"

/* Collective. Simulates the fiducial parameters, with seeds that no row of a database has, and gives the root
 * data[n_data]. */
bool mock_observe(const Scheduler *scheduler, Simulator *simulator, uint64_t campaign_seed, double *data,
                  Error *err);
