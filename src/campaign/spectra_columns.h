/* spectra_columns.h: how a telescope's results lie in a database. */
#pragma once

#include "dawn21/signal/geometry.h"
#include "dawn21/store/rows.h"
#include "dawn21/telescope/telescope.h"

#define SPECTRUM_UNIT "mK^2"
#define MODES_COLUMN "/modes"

/* These take the first `kinds` of SpectrumKind, which starts with the two that lie outside the wedge. */
void spectra_add_columns(RowLayout *layout, const Telescope *telescope, int kinds);
/* Copies the last observation into a row's entries for those columns. Returns how many there are. */
int spectra_store(const Telescope *telescope, int kinds, void *const *entries);
bool is_spectra_column(const Column *column);

/* The names of the spherical bins, to be freed. */
Name *spectra_names(const Telescope *telescope);
/* Writes /bins, and /cylindrical_bins if there are any. */
bool spectra_describe(const Telescope *telescope, DataFile *file, Error *err);
