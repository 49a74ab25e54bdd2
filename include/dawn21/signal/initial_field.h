/* initial_field.h: the linear density at z = 0 on the fine grid, as Fourier coefficients, a sheet at a time.
 * A random field is never stored: a sheet is drawn again whenever it is needed. */
#pragma once

#include "dawn21/grid/fold.h"
#include "dawn21/signal/config.h"

typedef struct InitialField InitialField;

/* Collective. Gaussian with the cosmology's power spectrum, or read from box.initial_density. */
InitialField *initial_field_create(const SignalConfig *config, Grid *grid, uint64_t seed, Error *err);
void initial_field_destroy(InitialField *field);

/* Fills the fine sheet of a z row that this rank owns. */
void initial_field_sheet(const InitialField *field, int row_z, float *sheet);

/* Not collective. Whether box.initial_density, if it is set, names a field of the right shape. */
bool initial_field_check(const BoxConfig *box, Error *err);
