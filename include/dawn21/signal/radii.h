/* radii.h: the ladder of radii on which ionisation is tested, and the modes that each keeps. */
#pragma once

#include "dawn21/signal/config.h"

typedef struct {
    double radius; /* [Mpc] */
    bool filtered; /* all but a radius of one cell are, sharply in k */
    int cut;       /* the largest |k|^2 that is kept, in units of the fundamental */
    bool anchor;   /* the barrier is found on this radius; between anchors its logarithm is linear in ln R */
} Radius;

/* From the largest down. Release them with free(). */
Radius *radii_create(const SignalConfig *config, double largest, int *count);
