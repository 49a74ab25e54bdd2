#include "dawn21/base/progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

/* A log gets a line after 10 s, and ever fewer as the job goes on. */
static double report_interval(const Progress *progress, double elapsed) {
    return progress->on_terminal ? 0.2 : fmin(fmax(elapsed / 5, 10), 600);
}

static void report(const Progress *progress, double seconds, const char *meaning) {
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    char bar[sizeof full + 3] = "", total[32] = "";
    if (progress->total) snprintf(total, sizeof total, " of %zu", progress->total);
    if (progress->total && progress->on_terminal)
        snprintf(bar, sizeof bar, "[%-*.*s] ", width, (int)(width * progress->done / progress->total), full);
    const long whole = lround(seconds);
    fprintf(stderr, "%s%s: %s%zu%s, %ld:%02ld:%02ld %s%s%s%s", progress->on_terminal ? "\r\033[K" : "",
            progress->label, bar, progress->done, total, whole / 3600, whole / 60 % 60, whole % 60, meaning,
            *progress->note ? ", " : "", progress->note, progress->on_terminal ? "" : "\n");
}

Progress progress_start(const char *label, size_t done, size_t total, bool hidden) {
    Progress progress = {.label = label,
                         .total = total,
                         .at_start = done,
                         .done = done,
                         .hidden = hidden,
                         .on_terminal = isatty(STDERR_FILENO),
                         .started = wall_seconds()};
    progress.next_report = progress.started + report_interval(&progress, 0);
    return progress;
}

void progress_update(Progress *progress, size_t done) {
    progress->done = done;
    const double now = wall_seconds(), elapsed = now - progress->started;
    if (progress->hidden || now < progress->next_report) return;
    progress->next_report = now + report_interval(progress, elapsed);
    if (done > progress->at_start && done <= progress->total)
        report(progress, elapsed * (progress->total - done) / (done - progress->at_start), "left");
    else
        report(progress, elapsed, "so far");
}

void progress_finish(Progress *progress) {
    if (progress->hidden) return;
    report(progress, wall_seconds() - progress->started, "taken");
    if (progress->on_terminal) fputc('\n', stderr);
    progress->hidden = true;
}
