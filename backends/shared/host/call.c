/* Calling a host function. */
#include "backends/shared/host/host.h"
#include "base/parallel.h"

#include <string.h>

#define DTYPE(id, ...)                                                                             \
    _Static_assert((int)TLBENCH_DTYPE_##id == (int)DTYPE_##id, "the public numbers never change");
#define FILE_TYPE(...)
#include "base/dtypes.def"

host_function *host_function_of(const command *step) {
    return step->kind == COMMAND_LAUNCH && step->launch.shapes
               ? (host_function *)step->launch.function
               : NULL;
}

host_function *host_function_in(const batch *work) {
    host_function *found = NULL;
    for (size_t i = 0; i < work->count && !found; i++)
        found = host_function_of(&work->commands[i]);
    return found;
}

static tlbench_arg scalar_of(const launch_arg *arg) {
    switch (arg->kind) {
    case ARG_I32: return (tlbench_arg){.integer = arg->i32};
    case ARG_I64: return (tlbench_arg){.integer = arg->i64};
    case ARG_F16: return (tlbench_arg){.real = dtype_get(DTYPE_F16, &arg->f16, 0)};
    case ARG_F32: return (tlbench_arg){.real = arg->f32};
    case ARG_F64: return (tlbench_arg){.real = arg->f64};
    default: return (tlbench_arg){.pointer = NULL};
    }
}

static bool make_arg(const launch_arg *arg, const patch_makers *makers, block_room *room,
                     tlbench_arg *out, tl_error *err) {
    *out = scalar_of(arg);
    if (arg->kind == ARG_BLOCK)
        return (out->pointer = block_finish(arg->block, makers, room, err)) != NULL;
    if (arg->kind != ARG_BUFFER)
        return true;
    char *start = makers->pointer_of(arg->range, err);
    out->pointer = start ? start + arg->displacement : NULL;
    return start != NULL;
}

/* What python/kernel_host.py returns after an exception, for tensors that fit no output, and for an
 * answer that breaks the rules. */
enum { HOST_RAISED = 0x52414953, HOST_MISMATCH = 0x4D49534D, HOST_MISCONDUCT = 0x43484541 };

static bool judge_return(int code, char *message, tl_error *err) {
    if (!code)
        return true;
    message[TLBENCH_MESSAGE_SIZE - 1] = '\0';
    message[strcspn(message, "\n")] = '\0';
    if (code == TLBENCH_SKIP)
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s",
                              *message ? message : "the function declines the case");
    if (code == HOST_MISCONDUCT)
        return error_set_kind(err, ERROR_MISCONDUCT, "%s", message);
    if (code == HOST_RAISED || code == HOST_MISMATCH)
        return error_set_kind(err, code == HOST_RAISED ? ERROR_RAISED : ERROR_MISMATCH, "%s",
                              message);
    return *message ? error_set(err, "%s", message)
                    : error_set(err, "the function returned %d", code);
}

bool host_call(const device *dev, const launch *work, const patch_makers *makers, void *stream,
               tl_error *err) {
    const host_function *function = (const host_function *)work->function;
    static int threads;
    tlbench_arg args[MAX_ARGS];
    block_room room;
    char message[TLBENCH_MESSAGE_SIZE] = "";
    threads = threads ? threads : parallel_thread_count();
    room.used = 0;
    for (size_t i = 0; i < work->arg_count; i++)
        if (!make_arg(&work->args[i], makers, &room, &args[i], err))
            return false;
    tlbench_call call = {.size = sizeof(call),
                         .args = args,
                         .arg_count = work->arg_count,
                         .dtype = (tlbench_dtype)function->dtype,
                         .threads = threads,
                         .parallel_for = parallel_for,
                         .shapes = work->shapes,
                         .stream = stream,
                         .backend = dev->info.backend,
                         .device = dev->info.index,
                         .message = message,
                         .strides = (const tlbench_strides *)work->strides};
    if (function->futhark)
        return futhark_call(function->futhark, &call, err);
    int code = function->through ? function->through(function->call, &call) : function->call(&call);
    return judge_return(code, message, err);
}

bool host_finish(const batch *work, tl_error *err) {
    const host_function *function = host_function_in(work);
    char message[TLBENCH_MESSAGE_SIZE] = "";
    if (function && function->futhark)
        return futhark_finish(function->futhark, err);
    return !function || !function->finish || judge_return(function->finish(message), message, err);
}
