/* fold.h: between the Fourier coefficients of a fine grid and those of every third point of it.
 * Sampling folds each mode onto its alias. So a field of (3n)^3 points can be worked on as three `combs` of
 * [n][3n][3n], each holding the planes x = 3i + comb, and its values on n^3 points need no fine transform. */
#pragma once

#include "dawn21/grid/spectrum.h"

enum { FINE = 3 }; /* fine points to a cell's edge */

typedef struct {
    int cells, comb;
    int fine_rows, rows, stride; /* a fine sheet is [fine_rows][stride], and a comb's [rows][stride] */
    float *cosine, *sine;        /* of the phase by which the comb's offset advances each mode */
} Fold;

Fold fold_create(int cells, int comb);
void fold_destroy(Fold *fold);

/* From a fine sheet to the comb's. The second form takes d/dx first, in units of the fundamental. */
void fold_sheet(const Fold *fold, const float *fine, float *sheet);
void fold_sheet_derivative(const Fold *fold, const float *fine, float *sheet);
/* The comb's share of the fine sheet. The three shares add up to it. */
void unfold_sheet(const Fold *fold, const float *sheet, float *fine);

/* Adds the fine sheet's part in the field's gradient, at the points (3i, 3j, 3k), to its three components.
 * `fold` is of comb 0, and `scratch` holds a comb's sheet. In units of the fundamental. */
void fold_gradient(const Fold *fold, int row_z, const float *fine, float *scratch, Spectrum gradient[3]);
