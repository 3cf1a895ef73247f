/* An allocator that counts its calls and can be told to refuse. */
#ifndef SUPPORT_COUNTING_ALLOCATOR_H
#define SUPPORT_COUNTING_ALLOCATOR_H

#include "retick/base.h"

typedef struct allocation_counts {
    size_t requests;    /* To allocate or grow, refused ones included. */
    size_t live;        /* Blocks not yet freed. */
    size_t refuse_from; /* The first request to refuse, counting from 1. Zero refuses none. */
} allocation_counts;

rtk_allocator counting_allocator(allocation_counts *counts);

#endif
