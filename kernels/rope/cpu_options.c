/* tlbench
op: rope
dtype: [f32, f16, bf16]
args: x, positions, y, i64(tokens), i64(heads), i64(dim), i64(rotary_dim), i64(pos), theta,
  interleaved, has_positions, linear_factor, llama3_factor,
  original_len / (6.283185307179586 * band),
  high_freq_factor / band, yarn_factor, yarn_low, yarn_high, yarn_truncate, mscale
let:
  band: high_freq_factor - low_freq_factor
  octaves: "yarn_factor > 1 ? log2(theta) : 1"
  yarn_low: rotary_dim / 2 * log2(original_len / (6.283185307179586 * beta_fast)) / octaves
  yarn_high: rotary_dim / 2 * log2(original_len / (6.283185307179586 * beta_slow)) / octaves
require: rotary_dim < dim || has_positions || linear_factor * llama3_factor * yarn_factor > 1 ||
  mscale != 1
*/
/* For the options that the other kernel lacks. */
#include "kernels/shared/cpu/kernel.h"

enum { X, POSITIONS, Y, TOKENS, HEADS, DIM, ROTARY_DIM, POS, THETA, INTERLEAVED, HAS_POSITIONS };
enum { LINEAR_FACTOR = HAS_POSITIONS + 1, LLAMA3_FACTOR, LLAMA3_SLOPE, LLAMA3_START };
enum { YARN_FACTOR = LLAMA3_START + 1, YARN_LOW, YARN_HIGH, YARN_TRUNCATE, MSCALE };

static float arg_real(const tlbench_call *call, int index) {
    return (float)call->args[index].real;
}

static float slowing(float share, float factor) {
    float slowed = fminf(fmaxf(share, 0), 1);
    return factor > 1 ? 1 - slowed + slowed / factor : 1;
}

static float frequency_of(const tlbench_call *call, int64_t pair) {
    float low = arg_real(call, YARN_LOW), high = arg_real(call, YARN_HIGH);
    float channels = (float)arg_int(call, ROTARY_DIM);
    low = fmaxf(arg_int(call, YARN_TRUNCATE) ? floorf(low) : low, 0);
    high = fminf(arg_int(call, YARN_TRUNCATE) ? ceilf(high) : high, channels - 1);
    float plain = powf(arg_real(call, THETA), -2 * (float)pair / channels);
    float by_llama3 = arg_real(call, LLAMA3_START) - arg_real(call, LLAMA3_SLOPE) * plain;
    float by_yarn = ((float)pair - low) / (high == low ? 0.001F : high - low);
    return plain * slowing(by_llama3, arg_real(call, LLAMA3_FACTOR)) *
           slowing(by_yarn, arg_real(call, YARN_FACTOR)) / arg_real(call, LINEAR_FACTOR);
}

/* A token's sines and cosines serve all its heads. */
static void turn_tokens(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    const int32_t *positions = call->args[POSITIONS].pointer;
    int64_t dim = arg_int(call, DIM), width = arg_int(call, HEADS) * dim;
    int64_t pairs = arg_int(call, ROTARY_DIM) / 2, step = arg_int(call, INTERLEAVED) ? 2 : 1;
    int64_t apart = arg_int(call, INTERLEAVED) ? 1 : pairs;
    float *row = workspace, *frequencies = row + width, mscale = arg_real(call, MSCALE);
    for (int64_t pair = 0; pair < pairs; pair++)
        frequencies[pair] = frequency_of(call, pair);
    for (int64_t token = first; token < end; token++) {
        int64_t place = arg_int(call, HAS_POSITIONS) ? positions[token] : token;
        tensor_copy(tensor_of_floats(row), tensor_from(arg_tensor(call, X), token * width), width);
        for (int64_t pair = 0; pair < pairs; pair++) {
            float angle = (float)(arg_int(call, POS) + place) * frequencies[pair];
            float cosine = cosf(angle) * mscale, sine = sinf(angle) * mscale;
            for (int64_t at = pair * step; at < width; at += dim) {
                float a = row[at], b = row[at + apart];
                row[at] = a * cosine - b * sine;
                row[at + apart] = a * sine + b * cosine;
            }
        }
        tensor_copy(tensor_from(arg_tensor(call, Y), token * width), tensor_of_floats(row), width);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t room = (arg_int(call, HEADS) + 1) * arg_int(call, DIM);
    return run_tasks(call, (tasks){.count = arg_int(call, TOKENS),
                                   .item_cost = room + 16 * arg_int(call, DIM),
                                   .workspace_bytes = (size_t)room * sizeof(float),
                                   .body = turn_tokens,
                                   .context = call});
}
