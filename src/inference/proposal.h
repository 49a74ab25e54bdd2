/* proposal.h: a sum of multivariate Student-t densities, whose heavy tails keep importance weights bounded.
 * Each has its own chart: u along the axes where it is narrow, so that straight ridges stay straight, and z
 * where it spans the box. Start from (Proposal){.dim = ...}. */
#pragma once

#include "dawn21/base/random.h"
#include "points.h"

typedef struct {
    double weight;
    Chart chart;
    double log_width; /* log of the determinant of the factor */
    double *mean;     /* [dim] */
    double *factor;   /* [dim][dim], lower: the scale matrix is factor factor^T */
} Component;

typedef struct {
    size_t dim, count;
    Component *components;
} Proposal;

Component component_create(size_t dim);
void component_free(Component *component);
/* log_density[points->capacity] in u, the component's weight included. */
void component_log_density(const Component *component, const Points *points, double *log_density);

void proposal_free(Proposal *proposal);
/* Adds a copy, with its weight multiplied by `share` and its widths by `stretch`. */
void proposal_add(Proposal *proposal, const Component *component, double share, double stretch);
void proposal_add_all(Proposal *proposal, const Proposal *other, double share);

/* Draws until n points have fallen inside the box, and adds the number that it took to *attempts.
 * The weights must sum to 1. */
Points proposal_draw(const Proposal *proposal, size_t n, Rng *rng, double *attempts);
/* Adds `draws` times the proposal's density to exp(log_drawn) of every point. */
void proposal_count_draws(const Proposal *proposal, double draws, Points *points);

/* A proposal that resembles the weighted points, with as many components as they support. */
Proposal proposal_fit(const Points *points, Rng *rng);
