/* Counts cores as Linux limits them. Threads beyond a quota would get the whole process paused for a part of each 0.1
 * s. */
#include "cores.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves the file's text in `text`, or nothing. */
static void read_text(const char *folder, const char *name, char *text, size_t capacity) {
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, capacity - 1, file) : 0] = '\0';
    if (file) (void)fclose(file);
}

/* A quota of "max" or -1 is none. */
static double cores_of(double quota, double period) { return quota > 0 && period > 0 ? quota / period : HUGE_VAL; }

/* With version 1 of control groups, a container sees its own at the top. */
static double version_1_quota(const char *root) {
    char quota[32], period[32];
    read_text(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota, sizeof quota);
    read_text(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", period, sizeof period);
    return cores_of(strtod(quota, NULL), strtod(period, NULL));
}

/* With version 2, the process's group and each one above it may have a quota. */
static double version_2_quota(const char *root) {
    char groups[PATH_MAX], folder[PATH_MAX];
    read_text(root, "proc/self/cgroup", groups, sizeof groups);
    char *group = strstr(groups, "0::/");
    if (!group) return HUGE_VAL;
    group += strlen("0::");
    double least = HUGE_VAL;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char limit[64], *period;
        (void)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, group);
        read_text(folder, "cpu.max", limit, sizeof limit);
        const double quota = strtod(limit, &period);
        least = fmin(least, cores_of(quota, strtod(period, NULL)));
    }
    return least;
}

uint32_t cores_usable(const char *root) {
    cpu_set_t allowed;
    const int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (uint32_t)fmax(1, fmin(count, fmin(version_1_quota(root), version_2_quota(root))));
}
