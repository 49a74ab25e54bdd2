/* ionisation.h: ionised regions by the excursion set (Furlanetto, Zaldarriaga & Hernquist 2004; Sobacchi &
 * Mesinger 2014). A cell is ionised if, for the fields smoothed on any radius R,
 *
 *   zeta F C(d_R) / <C>  >  (1 - x_R) (1 + N_R / (1 + d_R))
 *
 * where x is the electron fraction and N the recombinations so far. The right side is the `barrier`. */
#pragma once

#include "dawn21/signal/emission.h"
#include "dawn21/signal/keys.h"

typedef struct { /* views of one plane */
    const float *density, *electrons, *recombinations;
} IonisationPlane;

typedef struct Ionisation Ionisation;

/* For one run. Everything given is borrowed; `haloes` is from halo_counts_create() in shot_noise.h. */
Ionisation *ionisation_create(const SignalConfig *config, Grid *grid, const Sources *sources,
                              const uint8_t *haloes);
void ionisation_destroy(Ionisation *ionisation);

/* Whether there are yet enough sources to look for ionised regions. */
bool ionisation_has_begun(const Sources *sources, double z);

/* Collective. Finds <C> and the range of the density on every radius, at a key. Keys come in order. */
void ionisation_add_key(Ionisation *ionisation, int key, const DensityModes *density);

/* Collective. Readies a snapshot, from this rank's fields; the blend's keys must be the latest. */
void ionisation_prepare(Ionisation *ionisation, Blend blend, const DensityModes *density,
                        const float *electrons, const float *recombinations);

/* Then, for this rank's plane x: the neutral fraction, and ln of the photo-ionisation rate [1e-12/s], which
 * is very low outside ionised regions. */
void ionisation_plane(Ionisation *ionisation, int x, IonisationPlane fields, float *neutral, float *ln_gamma);
