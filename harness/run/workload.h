/* A case's inputs and expected outputs, made once, when the first device needs them. */
#pragma once

#include "harness/check/expected.h"
#include "harness/worker/client.h"

#include <pthread.h>

/* One draw of the inputs. */
typedef struct {
    test_case c;
    shared_region memory; /* kept from case to case */
    bool drawn, computed;
    digest hash;
    expected reference;
} input_set;

typedef struct {
    pthread_mutex_t drawing, computing;
    input_pins pins;
    input_set sets[2]; /* REGION_INPUTS, and REGION_FRESH_INPUTS for a later launch */
} workload;

/* Whether a case's reference costs enough to be worth making ahead, or avoiding. */
bool workload_is_dear(const test_case *c);

void workload_init(workload *w);
/* Forgets the last case. No other thread may be using the workload. */
void workload_select(workload *w, const test_case *c, const input_pins *pins);
void workload_free(workload *w);

/* Any thread may call these two; the second only after the first has succeeded. */
const input_set *workload_inputs(workload *w, region_role which, tl_error *err);
const expected *workload_expected(workload *w, region_role which);
