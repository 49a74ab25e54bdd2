#include "dawn21/parallel/node.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first line of a file that starts with `prefix`, without it. */
static bool read_line(const char *path, const char *prefix, char text[PATH_MAX]) {
    FILE *file = fopen(path, "r");
    if (!file) return false;
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) found = strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    return found && sscanf(line + strlen(prefix), "%4095[^\n]", text) == 1;
}

/* The least limit of this process's control group (version 2) and those above it. */
static double control_group_limit(void) {
    char group[PATH_MAX], path[2 * PATH_MAX], text[PATH_MAX];
    double limit = INFINITY;
    if (!read_line("/proc/self/cgroup", "0::", group)) return limit;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        if (read_line(path, "", text) && strcmp(text, "max") != 0) limit = fmin(limit, strtod(text, NULL));
    }
    return limit;
}

int ranks_on_this_node(Ranks ranks) {
    MPI_Comm comm;
    MPI_Comm_split_type(ranks.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    const int count = ranks_of(comm).size;
    MPI_Comm_free(&comm);
    return count;
}

Node tightest_node(Ranks ranks) {
    Node node = {fmin((double)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), control_group_limit()),
                 ranks_on_this_node(ranks)};
    struct {
        double bytes;
        int rank;
    } least = {node.bytes / node.ranks, ranks.rank};
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, ranks.comm);
    MPI_Bcast(&node, sizeof node, MPI_BYTE, least.rank, ranks.comm);
    return node;
}
