/* matter_power.h: the linear matter power spectrum at z = 0.
 * The transfer function is that of Eisenstein & Hu (1999), without wiggles, for massless neutrinos. */
#pragma once

#include "dawn21/cosmo/cosmology.h"

typedef struct {
    double amplitude, index;
    double sound_horizon;       /* [Mpc] */
    double baryon_suppression;  /* the square root of their alpha_nu */
    double q_per_k, log_factor; /* [Mpc], [1] */
} MatterPower;

/* Normalised to sigma_8. */
MatterPower matter_power_create(const Cosmology *cosmo);
/* P(k) [Mpc^3], with k in 1/Mpc. */
double matter_power(const MatterPower *power, double k);
/* sigma^2 by direct integration, for spheres of this radius [Mpc]. halos.h has the tabulated form. */
double matter_variance(const MatterPower *power, double radius);

/* The Fourier transform of a uniform sphere, at u = k R. */
double top_hat(double u);
