/* The work of this op's cpu kernels, whatever the type of their cache. */
#pragma once

#include "include/tlbench_elements.h"
#include "kernels/shared/cpu/kernel.h"

enum { NEW_K, NEW_V, SLOTS, K, V, TOKENS, WIDTH, K_SCALE, V_SCALE };

static inline void store_line(const tlbench_call *call, int cache, int64_t start, tensor line,
                              float scale) {
    int64_t width = arg_int(call, WIDTH);
    tensor to = {call->args[cache].pointer, call->shapes[cache].dtype};
    for (int64_t i = 0; i < width; i += LANES) {
        vec values = vec_load(line, i, width) / scale;
        if (to.dtype == line.dtype)
            vec_store(tensor_from(to, start), i, width, values);
        else
            for (int64_t lane = 0; lane < min_i64(LANES, width - i); lane++)
                tlbench_store(to.dtype, to.data, start + i + lane, values[lane]);
    }
}

static inline void append_tokens(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    const int32_t *slots = call->args[SLOTS].pointer;
    int64_t width = arg_int(call, WIDTH);
    (void)workspace;
    for (int64_t token = first; token < end; token++)
        for (int part = 0; slots[token] >= 0 && part < 2; part++)
            store_line(call, K + part, slots[token] * width,
                       tensor_from(arg_tensor(call, NEW_K + part), token * width),
                       (float)call->args[K_SCALE + part].real);
}

static inline int run_kv_append(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, TOKENS),
                                   .item_cost = 2 * arg_int(call, WIDTH),
                                   .body = append_tokens,
                                   .context = call});
}
