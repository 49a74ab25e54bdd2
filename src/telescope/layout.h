/* layout.h: where the stations stand. */
#pragma once

#include "dawn21/base/error.h"

#include <stddef.h>

#define DEGREES (M_PI / 180)
#define SITE_LATITUDE (-26.82472208 * DEGREES) /* of SKA-Low */

typedef struct {
    double x, y, z; /* [m] towards the local meridian on the equator, east, and the north pole */
} Position;

typedef struct {
    size_t count;
    Position *stations; /* the caller frees them */
    double latitude;    /* [radians] */
} Layout;

/* 512 stations after the design of SKA-Low. */
Layout layout_builtin(void);
/* A table of east, north and up [m], or of longitude and latitude [degrees]. */
bool layout_read(const char *path, Layout *layout, Error *err);

/* From offsets [m] at the site of SKA-Low. */
Position position_from_local(double east, double north, double up);
