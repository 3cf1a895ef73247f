/* The motion codec's fixed settings, and what it is given to code. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include "codec/pose.h"
#include "codec/residual.h"

enum { MAX_BASELINES = 3 };

/* What both ends agree on beforehand. It never changes. */
typedef struct codec {
    pose_grid grid;
    int64_t gravity[3]; /* In 2^-16 position steps a tick squared. */
    bool wide;          /* Whether to code with AVX2. The bytes are the same. */
    residual_tables tables;
} codec;

typedef struct pose_job {
    coded_pose *pose;
    const coded_pose *baselines[MAX_BASELINES]; /* The newest first. */
    uint32_t depth;                             /* How many it has. */
} pose_job;

#endif
