/* The course of every command that launches kernels: open the devices and a session, do the work,
 * finish, and hand back the stored run. */
#pragma once

#include "harness/commands/outcome.h"
#include "harness/engine/session.h"

typedef struct {
    note_kind kind;
    const char *text;
    const kernel *k;
    const runner *on;
} early_note;

typedef struct {
    const common_request *common;
    command_outcome *out;
    run_settings settings;
    device_choice choice;
    device_set devices;
    kernel_list named;       /* the user's kernels, each of which must run */
    ARRAY(early_note) notes; /* from planning; the session starts with them */
    bool is_dry;
} execution;

typedef void session_work(void *context, session *s);

execution execution_new(run_kind kind, const common_request *common, command_outcome *out);
/* Fills in the settings and the choice of devices. An error is bad usage. */
bool execution_configure(execution *e, const execution_request *how, const times_request *times,
                         seed_request seed, tl_error *err);
/* Opens the chosen devices that can run one of `kernels`, and any sanitizers that are wanted. */
void execution_open_devices(execution *e, const kernel_list *kernels);
/* Does the work in a session of its own, and makes that run the outcome. */
void execution_perform(execution *e, session_work *work, void *context);
/* The usual work: runs the plan, then `afterwards`, then shrinks the failures. A dry one only makes
 * a preview of the plan. */
void execution_perform_plan(execution *e, const plan *p, session_work *afterwards, void *context);
void execution_free(execution *e);
