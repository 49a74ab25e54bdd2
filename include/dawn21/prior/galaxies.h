/* galaxies.h: what the galaxies of Park et al. (2019) predict for other telescopes. */
#pragma once

#include "dawn21/cosmo/halos.h"
#include "dawn21/signal/config.h"

/* The UV luminosity function [1/Mpc^3/mag] at absolute AB magnitude m_uv, without dust or scatter. */
double luminosity_function(const Cosmology *cosmo, const MassVariance *variance, const Astro *astro, double z,
                           double m_uv);

/* The Thomson optical depth to the CMB, from the mean neutral fraction at n redshifts, rising or falling.
 * The universe is taken to be ionised below the lowest and neutral above the highest. Helium loses its
 * first electron with hydrogen, and its second at z = 3. */
double optical_depth(const Cosmology *cosmo, const double *redshift, const double *neutral_fraction,
                     size_t n);
