/* The plan: cases times kernels times devices, with what will be skipped and why. */
#pragma once

#include "harness/engine/runner.h"
#include "harness/engine/simulation_budget.h"

typedef struct {
    const kernel *k;
    runner *on;
    const char *skip; /* the reason; NULL if it is to run */
    cause_kind skip_cause;
    size_t device_bytes;
    /* On a simulated device */
    step_allowance allowance;
    digest build; /* equal for tasks that need the same builds */
} task;

/* The tasks that share inputs and a reference. */
typedef struct {
    test_case c;
    input_pins pins;
    digest key;
    size_t host_bytes;
    ARRAY(task) tasks;
} plan_item;

typedef struct {
    const run_settings *settings;
    bool spares_cpu;     /* the cases come from a suite, so very large ones are kept from the CPU */
    bool compiles_early; /* even where cores are few, for nearly all its builds are new */
    /* Gives plan_add_all the kernel to run in place of `k`; may be NULL. */
    const kernel *(*substitute)(void *substitutes, const kernel *k, const test_case *c,
                                const device_info *device);
    void *substitutes;
    step_allowance allowance; /* for the tasks that are added next */
    arena pool;
    ARRAY(plan_item *) items; /* they stay where they are */
    plan_item **index;        /* open addressing, by key */
    size_t index_size, host_memory;
    bound_kernel *scratch;
} plan;

plan plan_new(const run_settings *settings);
void plan_free(plan *p);
/* Equal for plans whose results at equal positions mean the same. */
digest plan_digest(const plan *p);
/* The name of a user's kernel or op that may change while the digest stays, or NULL. */
const char *plan_find_unhashed_code(const plan *p);
/* Adds a task, unless it is there already. An error is a fault of the kernel's header. */
bool plan_add(plan *p, const test_case *c, const kernel *k, runner *on, tl_error *err);
/* Adds each kernel of the case's op on each runner that can build it. */
bool plan_add_all(plan *p, const test_case *c, const kernel_list *kernels, runner *const *runners,
                  size_t runner_count, tl_error *err);
