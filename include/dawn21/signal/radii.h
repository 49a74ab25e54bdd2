/* radii.h: the ladder of radii on which ionisation is tested, and the modes that each keeps. */
#pragma once

#include "dawn21/signal/config.h"

typedef struct {
    double radius; /* [Mpc] */
    bool filtered; /* all but a radius of one cell are, sharply in k */
    int cut;       /* the largest |k|^2 that is kept, in units of the fundamental */
    int anchor;    /* the nearby radius whose smoothed electron fraction stands in for this one's */
} Radius;

/* From the largest down. Release them with free(). */
Radius *radii_create(const SignalConfig *config, double largest, int *count);
