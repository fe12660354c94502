/* A job set up on the device: its buffers, and the commands that run it. */
#pragma once

#include "harness/worker/launch_args.h"
#include "harness/worker/workbench.h"

enum { MOST_COMMANDS = 256 }; /* in one batch, so that a held queue never fills up */

typedef struct {
    workbench *bench;
    job job;
    size_t copies; /* of the buffers; 0 until they are made */
    guarded_buffer buffers[MAX_BUFFERS];
    /* The pristine input of an in-place buffer, or a fill or poison that no word can express. */
    pooled_buffer templates[MAX_BUFFERS];
    launch_args args;
    tlbench_shape *shapes; /* of one copy's args */
    tlbench_strides *strides;
    bool uploaded;
    tensor_set inputs; /* what was uploaded */
    size_t last_copy;  /* the one that ran last */
    bool cut_short;
    const char *counts; /* of the latest launch, as batch_result has them */
    bool is_sparse;     /* the caller fills the buffers, so there are no templates and no fills */
} loaded_job;

/* (Re)makes the buffers. They hold nothing until loaded_job_load. */
bool loaded_job_allocate(loaded_job *s, size_t copies, tl_error *err);
void loaded_job_release(loaded_job *s);
/* Uploads the inputs and paints guards, outputs and scratch, in every copy. */
bool loaded_job_load(loaded_job *s, const launch_request *request, tl_error *err);
/* Poisons one copy's outputs again, with what they were last painted with. */
bool loaded_job_repoison(loaded_job *s, size_t copy, tl_error *err);
/* The same, through commands that the caller runs. */
bool loaded_job_add_poison(loaded_job *s, size_t copy, command_list *commands, tl_error *err);

/* These append commands for one copy: restoring in-place inputs, `zero` and `fill`, and a whole
 * run (the fills, then the stages). */
void loaded_job_add_restore(const loaded_job *s, size_t copy, command_list *commands);
void loaded_job_add_fills(const loaded_job *s, size_t copy, command_list *commands);
void loaded_job_add_run(const loaded_job *s, size_t copy, command_list *commands);
/* How many restores and runs fit in one batch. */
size_t loaded_job_runs_per_batch(const loaded_job *s);

/* Adds what a batch says of itself, other than that it was cut short. */
void launch_report_add(launch_report *report, const batch_result *outcome);
/* Loads, runs and collects. */
bool loaded_job_launch(loaded_job *s, const launch_request *request, launch_report *report,
                       tl_error *err);
/* Copies the last run's outputs to the shared memory and inspects guards and inputs. */
bool loaded_job_collect(loaded_job *s, launch_report *report, tl_error *err);
