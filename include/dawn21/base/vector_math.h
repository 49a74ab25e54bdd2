/* vector_math.h: include this in place of <math.h> where loops must vectorise.
 * glibc announces libmvec's vector functions only under -ffast-math, which would also let the compiler
 * assume that nothing is NaN. So they are announced here. */
#pragma once

#include <math.h>

#define VECTORISED _Pragma("omp declare simd notinbranch")
// NOLINTBEGIN(readability-redundant-declaration)
VECTORISED float expf(float);
VECTORISED float logf(float);
VECTORISED float sinf(float);
VECTORISED float cosf(float);
VECTORISED float powf(float, float);
VECTORISED double exp(double);
VECTORISED double log(double);
// NOLINTEND(readability-redundant-declaration)

/* Unlike fminf and fmaxf, these are one instruction. A NaN in `x` stays a NaN. */
static inline float at_least(float x, float low) {
    return x < low ? low : x;
}

static inline float at_most(float x, float high) {
    return x > high ? high : x;
}

static inline float clamp(float x, float low, float high) {
    return at_most(at_least(x, low), high);
}
