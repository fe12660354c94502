/* tlbench
op: kv_append
dtype: [f32, f16, bf16]
args: new_k, new_v, slots, k, v, i64(tokens), i64(kv_heads * dim), k_scale, v_scale, i64(page_size),
  i64(k_pack)
require: k_pack > 0
*/
#include "kernels/kv_append/call.h"

enum { PAGE_SIZE = V_SCALE + 1, K_PACK };

static void scatter(const tlbench_call *call, int part, int64_t token, int64_t slot) {
    int64_t width = arg_int(call, WIDTH), size = arg_int(call, PAGE_SIZE);
    int64_t pack = part ? 1 : arg_int(call, K_PACK);
    int64_t start = slot / size * size * width + slot % size * pack;
    tensor from = arg_tensor(call, NEW_K + part), to = arg_tensor(call, K + part);
    for (int64_t i = 0; i < width; i++)
        tlbench_store(to.dtype, to.data, start + i / pack * size * pack + i % pack,
                      tlbench_load(from.dtype, from.data, token * width + i) /
                          (float)call->args[K_SCALE + part].real);
}

int CPU_KERNEL(const tlbench_call *call) {
    const int32_t *slots = call->args[SLOTS].pointer;
    for (int64_t token = 0; token < arg_int(call, TOKENS); token++)
        for (int part = 0; slots[token] >= 0 && part < 2; part++)
            scatter(call, part, token, slots[token]);
    return 0;
}
