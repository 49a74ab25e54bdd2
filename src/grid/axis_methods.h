/* An axis is summed by whichever library is faster for the case; axis.c chooses.
 * Both work on a strip of at most STRIP columns, which stays in cache. */
#pragma once

#include "dawn21/grid/axis.h"

enum { STRIP = 4 * LANES };

/* Matrix products on LIBXSMM: the cost per point is proportional to the rows, whatever the factors of n. */
typedef struct AxisMatrix AxisMatrix;
AxisMatrix *axis_matrix_create(int n);
void axis_matrix_destroy(AxisMatrix *matrix);
void axis_matrix_to_points(AxisMatrix *matrix, int rows, int width, Columns coefficients, Columns points);
void axis_matrix_to_coefficients(AxisMatrix *matrix, int rows, int width, Columns points,
                                 Columns coefficients);

/* FFTW: the cost per point goes as log n, however few the rows, if n has small factors only. */
typedef struct AxisFft AxisFft;
AxisFft *axis_fft_create(int n);
void axis_fft_destroy(AxisFft *fft);
void axis_fft_to_points(AxisFft *fft, int rows, int width, Columns coefficients, Columns points);
void axis_fft_to_coefficients(AxisFft *fft, int rows, int width, Columns points, Columns coefficients);
