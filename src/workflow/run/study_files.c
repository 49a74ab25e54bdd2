/* The names of a study's files, and the posteriors that it writes of its mock observation. */
#include "study.h"

StudyFile study_file(const Run *run, const char *kind, const char *name, const char *ending) {
    StudyFile file;
    snprintf(file.text, sizeof file.text, "%s/%s%s%s.%s", run->folder.path, kind, *name ? "." : "", name,
             ending);
    return file;
}

void study_announce(const Work *work, const char *output) {
    if (!is_root(work->ranks) || work->dry_run) return;
    report(work, "\n== %s\n", output);
    report_flush(work);
}

bool study_infer(const Work *work, const Run *run, const char *likelihood, const char *posterior,
                 Error *err) {
    const StudyFile fiducial = study_file(run, "fiducial", "", "h5");
    study_announce(work, posterior);
    const Location observation = at_path(fiducial.text);
    return RESUME_OR_REPLACE(stage_infer, work, err, at_path(likelihood), &observation, 1, posterior, NULL);
}
