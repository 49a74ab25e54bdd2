/* An axis is summed by whichever method is faster for the case; axis.c chooses. */
#pragma once

#include "dawn21/grid/axis.h"

/* Direct sums: the cost per point is proportional to the rows, so they suit smooth fields and short axes. */
typedef struct AxisSums AxisSums;
AxisSums *axis_sums_create(int n);
void axis_sums_destroy(AxisSums *sums);
double axis_sums_operations(const AxisSums *sums, int rows); /* for each point */
void axis_sums_to_points(AxisSums *sums, int rows, int width, Columns coefficients, Columns points);
void axis_sums_to_coefficients(AxisSums *sums, int rows, int width, Columns points, Columns coefficients);

/* FFTW: the cost per point goes as log n, however few the rows, if n has small factors only.
 * It takes a strip of at most STRIP columns, which stays in cache. */
enum { STRIP = 4 * LANES };
typedef struct AxisFft AxisFft;
AxisFft *axis_fft_create(int n);
void axis_fft_destroy(AxisFft *fft);
void axis_fft_to_points(AxisFft *fft, int rows, int width, Columns coefficients, Columns points);
void axis_fft_to_coefficients(AxisFft *fft, int rows, int width, Columns points, Columns coefficients);
