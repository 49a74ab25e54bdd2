/* constants.h: cgs values, to the digits that 21cmFAST uses. */
#pragma once

#define LIGHT_SPEED 2.99792458e10      /* cm/s */
#define GRAVITY 6.67259e-8             /* cm^3/g/s^2 */
#define PLANCK 6.62606896e-27          /* erg s */
#define BOLTZMANN 1.380658e-16         /* erg/K */
#define PROTON_MASS 1.6726231e-24      /* g */
#define HYDROGEN_CROSS_SECTION 6.3e-18 /* cm^2, for ionisation at the threshold */
#define CM_PER_MPC 3.086e24
#define GRAMS_PER_MSUN 1.989e33
#define ERG_PER_EV 1.60217646e-12
#define EV_PER_KEV 1000
#define SECONDS_PER_YEAR 3.1556226e7

#define CMB_TODAY 2.728      /* K */
#define HELIUM_BY_MASS 0.245 /* Y */
#define HYDROGEN_BY_NUMBER ((1 - HELIUM_BY_MASS) / (1 - 0.75 * HELIUM_BY_MASS))
#define COLLAPSE_DENSITY 1.68 /* the linear overdensity at which a sphere collapses */
