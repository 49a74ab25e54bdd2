/* cone_shape.h: the size of a lightcone, whoever made it. */
#pragma once

typedef struct {
    int cells;     /* along each side of a slice */
    double length; /* of that side [Mpc]; slices are one cell thick */
    int slices;
    const double *redshift; /* [slices], rising; borrowed */
} ConeShape;
