/* radiation.h: the X-ray and Lyman-alpha backgrounds, each as a box mean times a pattern of mean 1.
 * The means change quickly, and are found afresh at every snapshot. The patterns take a transform for every
 * shell, but their logarithms change slowly, so they are made only at key snapshots. */
#pragma once

#include "dawn21/signal/emission.h"
#include "dawn21/signal/keys.h"
#include "dawn21/signal/xray.h"

/* Ionisation favours softer X-rays than heating does, and so nearer sources. Their Lyman alpha follows the
 * heat. */
typedef enum { PATTERN_HEATING, PATTERN_IONISATION, PATTERN_STARLIGHT, PATTERNS } Pattern;

typedef struct {
    XrayYield xrays;       /* per baryon and second, by the gas's ionised fraction */
    const double *ionised; /* those fractions */
    double starlight;      /* Lyman-alpha intensity [photons/cm^2/s/Hz/sr] */
    Blend blend;
    const Packed *ln_pattern[PATTERNS]; /* rings of keys */
} Background;

/* The logarithm of a pattern in n of this rank's cells, from `start` on. */
void background_ln_pattern(const Background *background, Pattern pattern, size_t start, size_t n,
                           float *values);
/* The mean of one X-ray effect against the ionised fraction, times `scale`. */
Polyline background_xrays(const Background *background, XrayEffect effect, double scale);

typedef struct Radiation Radiation;

/* For one run. Everything given is borrowed. */
Radiation *radiation_create(const SignalConfig *config, Workspace *work, const XrayTable *table,
                            const Sources *sources);
void radiation_destroy(Radiation *radiation);

/* Collective. Makes the patterns of a key from the workspace's density. Keys come in order. `electrons` is
 * the mean electron fraction, which sets how far X-rays travel. */
void radiation_add_key(Radiation *radiation, int key, double electrons);
/* The blend's keys must be the latest. */
Background radiation_at(Radiation *radiation, Blend blend, double z, double electrons);
