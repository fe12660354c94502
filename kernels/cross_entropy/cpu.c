/* tlbench
op: cross_entropy
dtype: [f32, f16, bf16]
let: {any_labels: has_ignored}
args: logits, labels, dloss, loss, dlogits, i64(rows), i64(vocab), ignore_index, mean,
  label_smoothing, z_loss, logit_scale, softcap
*/
#include "kernels/shared/cpu/rows.h"

enum { LOGITS, LABELS, DLOSS, LOSS, DLOGITS, ROWS, VOCAB, IGNORE_INDEX, MEAN };
enum { SMOOTHING = MEAN + 1, Z_LOSS, LOGIT_SCALE, SOFTCAP };

typedef struct {
    const tlbench_call *call;
    int64_t vocab;
    float share; /* of a row in the whole loss */
    float smoothing, z_loss, logit_scale, softcap;
} job;

/* Writes the scaled and capped logits to the padded `scores`, and returns their sum. */
static float score_row(const job *j, tensor logits, vec *scores) {
    vec sum = {0};
    for (int64_t i = 0; i < j->vocab; i += LANES) {
        vec score = vec_load(logits, i, j->vocab) * j->logit_scale;
        if (j->softcap > 0)
            score = j->softcap * (1 - 2 / (1 + vec_exp(score * (2 / j->softcap))));
        sum += *scores++ = score;
    }
    return lanes_sum(sum);
}

/* Returns the loss. The workspace holds two padded rows. */
static float differentiate_row(const job *j, int64_t row, int64_t label, float *scores) {
    int64_t vocab = j->vocab;
    float *weights = scores + padded_bytes(vocab) / sizeof(float);
    float sum = score_row(j, tensor_from(arg_tensor(j->call, LOGITS), row * vocab), (vec *)scores);
    float top = row_max(tensor_of_floats(scores), vocab);
    float total = row_exp((vec *)weights, tensor_of_floats(scores), vocab, top);
    float lse = top + logf(total), pull = 1 + 2 * j->z_loss * lse;
    float factor = ((const float *)j->call->args[DLOSS].pointer)[row] * j->share * j->logit_scale;
    tensor dlogits = tensor_from(arg_tensor(j->call, DLOGITS), row * vocab);
    for (int64_t i = 0; i < vocab; i += LANES) {
        vec slope = *(vec *)(weights + i) * (pull / total) - j->smoothing / (float)vocab;
        if (label >= i && label < i + LANES)
            slope[label - i] -= 1 - j->smoothing;
        if (j->softcap > 0)
            slope *= 1 - *(vec *)(scores + i) * *(vec *)(scores + i) / (j->softcap * j->softcap);
        vec_store(dlogits, i, vocab, slope * factor);
    }
    float spread = j->smoothing > 0 ? j->smoothing * (top - sum / (float)vocab) : 0;
    return j->share * ((1 - j->smoothing) * (top - scores[label]) + spread + logf(total) +
                       j->z_loss * lse * lse);
}

static void differentiate_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const job *j = context;
    const int32_t *labels = j->call->args[LABELS].pointer;
    float *loss = j->call->args[LOSS].pointer;
    for (int64_t row = first; row < end; row++) {
        tensor dlogits = tensor_from(arg_tensor(j->call, DLOGITS), row * j->vocab);
        loss[row] = 0;
        if (labels[row] == arg_int(j->call, IGNORE_INDEX))
            memset(dlogits.data, 0, (size_t)j->vocab * element_size(dlogits.dtype));
        else
            loss[row] = differentiate_row(j, row, labels[row], workspace);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    const int32_t *labels = call->args[LABELS].pointer;
    int64_t kept = 0;
    for (int64_t row = 0; arg_int(call, MEAN) && row < arg_int(call, ROWS); row++)
        kept += labels[row] != arg_int(call, IGNORE_INDEX);
    job j = {call,
             arg_int(call, VOCAB),
             kept ? 1 / (float)kept : 1,
             (float)call->args[SMOOTHING].real,
             (float)call->args[Z_LOSS].real,
             (float)call->args[LOGIT_SCALE].real,
             (float)call->args[SOFTCAP].real};
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 6 * j.vocab,
                                   .workspace_bytes = 2 * padded_bytes(j.vocab),
                                   .body = differentiate_rows,
                                   .context = &j});
}
