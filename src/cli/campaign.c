/* dawn21 campaign: fills a database with simulations. */
#include "simulator_job.h"

/* On the root. With too few ranks for one box there may still be nothing left to simulate. */
static bool plan_ahead(const Invocation *call, const Campaign *campaign, Error *err) {
    const int needed = campaign->config->ranks_per_simulation;
    if (!call->dry_run && call->ranks.size >= needed) return true;
    CampaignPlan plan;
    if (!campaign_plan(campaign, &plan, err)) return false;
    if (call->dry_run)
        report_cost(call, (Cost){plan.bytes_per_rank, plan.disk_bytes,
                                 plan.rows_left * campaign->simulator->core_seconds});
    return call->dry_run || plan.rows_left == 0 ||
           FAIL(err, ERROR_INPUT, "campaign.ranks_per_simulation is %d, but the job has only %d rank(s)",
                needed, call->ranks.size);
}

static bool run(const Invocation *call, Error *err) {
    Simulator *simulator = job_fits(call, err) ? job_simulator(call, call->output, err) : NULL;
    if (!simulator) return false;
    const Campaign campaign = {.path = call->output,
                               .config = &call->job->campaign,
                               .settings = &call->job->settings,
                               .simulator = simulator,
                               .overwrite = call->overwrite,
                               .quiet = call->quiet};
    Scheduler scheduler = job_scheduler(call);
    const bool ok =
        ranks_agree(call->ranks, !is_root(call->ranks) || plan_ahead(call, &campaign, err), err) &&
        (call->dry_run || campaign_run(&scheduler, &campaign, err));
    simulator_destroy(simulator);
    scheduler_destroy(&scheduler);
    return ok;
}

const Command campaign_command = {.name = "campaign",
                                  .usage = "-o DATABASE.h5",
                                  .summary = "simulates campaign.samples rows; resumes or extends a database",
                                  .output = OUTPUT_FILE,
                                  .run = run};
