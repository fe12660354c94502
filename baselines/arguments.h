/* The arguments that the baselines' headers pass, by op. */
#pragma once

#include <stdio.h>
#include <tlbench.h>

typedef struct {
    void *a, *b, *c;
    int m, n, k, trans_a, trans_b, batch;
    int a_pitch, b_pitch;
} matmul_args;

static inline matmul_args matmul_args_of(const tlbench_call *call) {
    const tlbench_arg *v = call->args;
    matmul_args p = {.a = v[0].pointer,
                     .b = v[1].pointer,
                     .c = v[2].pointer,
                     .m = (int)v[3].integer,
                     .n = (int)v[4].integer,
                     .k = (int)v[5].integer,
                     .trans_a = (int)v[6].integer,
                     .trans_b = (int)v[7].integer,
                     .batch = (int)v[8].integer};
    p.a_pitch = p.trans_a ? p.m : p.k;
    p.b_pitch = p.trans_b ? p.k : p.n;
    return p;
}

typedef struct {
    void *a, *x, *y;
    int m, k;
} matvec_args;

static inline matvec_args matvec_args_of(const tlbench_call *call) {
    const tlbench_arg *v = call->args;
    return (matvec_args){v[0].pointer, v[1].pointer, v[2].pointer, (int)v[3].integer,
                         (int)v[4].integer};
}

typedef struct {
    void *x, *y;
    int n;
} sum_squares_args;

static inline sum_squares_args sum_squares_args_of(const tlbench_call *call) {
    return (sum_squares_args){call->args[0].pointer, call->args[1].pointer,
                              (int)call->args[2].integer};
}
