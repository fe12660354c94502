/* A case's strides: how they are named, set and worked out. See docs/header.md. */
#pragma once

#include "harness/model/case.h"
#include "harness/model/strides.h"

/* One dimension of one tensor. */
typedef struct {
    int tensor, dim;
} stride_id;

typedef struct {
    char text[64];
} stride_name;

static inline int stride_variable(stride_id id) {
    return VARIABLE_STRIDES + id.tensor * OP_MAX_RANK + id.dim;
}

static inline stride_id stride_of_variable(int variable) {
    return (stride_id){(variable - VARIABLE_STRIDES) / OP_MAX_RANK,
                       (variable - VARIABLE_STRIDES) % OP_MAX_RANK};
}

/* Whether a name is meant as a stride, rightly or wrongly. */
bool stride_is_meant(const char *name);
/* Reads "stride(x, 0)". A negative dimension counts from the end. */
bool stride_parse(const op_spec *op, const char *name, stride_id *out, tl_error *err);
/* "stride(x,0)" */
stride_name stride_format(const op_spec *op, stride_id id);

/* `value` is an expression over the op's parameters. */
bool case_set_stride(test_case *c, const char *name, const char *value, tl_error *err);
bool case_gives_strides(const test_case *c, int tensor);

/* For case_complete: works out and checks the strides of a tensor that has its dimensions. */
bool case_lay_out(test_case *c, int tensor, const number *variables, tl_error *err);

/* These take a complete case. The first gives a bit for each dimension whose stride is unusual. */
unsigned case_changed_strides(const test_case *c, int tensor);
/* Appends "stride(x,0)=12" for each of those, after `separator` unless nothing came before. */
void case_format_strides(const test_case *c, const char *separator, bool is_first, text *out);
/* Whether some tensor's elements lie otherwise than packed. */
bool case_is_strided(const test_case *c);
/* The share of a tensor's elements that are not repeats: under 1 if it is broadcast. */
double case_distinct_share(const test_case *c, int tensor);
strided case_strided(const test_case *c, int tensor);
