#include "dawn21/signal/keys.h"

#include <math.h>

Keys keys_of(const Geometry *geometry, int stride) {
    const int steps = geometry->snapshots - 1, count = fmax(1 + ceil((double)steps / stride), BLEND_KEYS);
    const double first = log1p(geometry->snapshot_redshift[0]);
    const double last = log1p(geometry->snapshot_redshift[steps]);
    return (Keys){count, first, (last - first) / (count - 1)};
}

double key_redshift(const Keys *keys, int key) {
    return expm1(keys->ln_first + key * keys->ln_step);
}

Blend blend_of_nodes(const double *nodes, int count, double place) {
    Blend blend = {0};
    while (blend.first + BLEND_KEYS < count && nodes[blend.first + BLEND_KEYS / 2] <= place) blend.first++;
    nodes += blend.first;
    for (int i = 0; i < BLEND_KEYS; i++) {
        blend.weight[i] = 1;
        for (int j = 0; j < BLEND_KEYS; j++)
            if (j != i) blend.weight[i] *= (place - nodes[j]) / (nodes[i] - nodes[j]);
    }
    return blend;
}

Blend keys_blend(const Keys *keys, double z) {
    const double place = (log1p(z) - keys->ln_first) / keys->ln_step;
    const int first = fmin(fmax(floor(place) - 1, 0), keys->count - BLEND_KEYS);
    Blend blend = blend_of_nodes((const double[BLEND_KEYS]){0, 1, 2, 3}, BLEND_KEYS, place - first);
    blend.first = first;
    return blend;
}

double key_last_use(const Keys *keys, int key) {
    return key_redshift(keys, key < keys->count - BLEND_KEYS ? key + 2 : keys->count - 1);
}

double blend_ring(const Blend *blend, const double ring[BLEND_KEYS]) {
    double sum = 0;
    for (int i = 0; i < BLEND_KEYS; i++) sum += blend->weight[i] * ring[(blend->first + i) % BLEND_KEYS];
    return sum;
}

void blend_fields(const Blend *blend, const Packed *fields, int count, double scale, size_t start, size_t n,
                  float *values) {
    const int16_t *key[BLEND_KEYS];
    float factor[BLEND_KEYS];
    for (int i = 0; i < BLEND_KEYS; i++) {
        const Packed *field = &fields[(blend->first + i) % count];
        key[i] = field->values + start;
        factor[i] = scale * blend->weight[i] * field->unit;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        values[i] =
            factor[0] * key[0][i] + factor[1] * key[1][i] + factor[2] * key[2][i] + factor[3] * key[3][i];
}
