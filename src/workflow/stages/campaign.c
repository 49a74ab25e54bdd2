/* Fills a database with simulations. */
#include "../experiment/simulator.h"

bool stage_campaign(const Work *work, Location database, Error *err) {
    if (!require_output(work, database.path, err)) return false;
    if (work->job->campaign.rounds > 1 && is_root(work->ranks))
        warning("campaign.rounds counts only in dawn21 run, so none of these simulations is in a "
                "sequential round");
    Simulator *simulator = job_fits(work, err) ? job_simulator(work, disk_path(database), err) : NULL;
    if (!simulator) return false;
    const Campaign campaign = job_campaign(work, simulator, database);
    Scheduler scheduler = job_scheduler(work);
    const bool ok = job_campaign_run(work, &scheduler, &campaign, err);
    job_simulator_release(work, simulator);
    scheduler_destroy(&scheduler);
    return ok;
}
