/* stages.h: where a simulation's time goes. */
#pragma once

#include "dawn21/base/progress.h"

#define STAGES(X)                                                                                            \
    X(PARTICLES, "initial field and displacements")                                                          \
    X(DENSITY, "density")                                                                                    \
    X(RADIATION, "X-ray and Lyman-alpha backgrounds")                                                        \
    X(GAS, "gas temperature and electrons")                                                                  \
    X(IONISATION, "ionisation and recombination")                                                            \
    X(BRIGHTNESS, "brightness in redshift space")                                                            \
    X(OUTPUT, "assembling and passing on slices")
#define STAGE_CONSTANT(name, label) STAGE_##name,
#define STAGE_LABEL(name, label) label,
typedef enum { STAGES(STAGE_CONSTANT) STAGE_COUNT } Stage;

typedef struct {
    double last, seconds[STAGE_COUNT];
} Stopwatch;

/* Charges the time since the last lap to this stage. */
static inline void lap(Stopwatch *watch, Stage stage) {
    const double now = wall_seconds();
    watch->seconds[stage] += now - watch->last;
    watch->last = now;
}
