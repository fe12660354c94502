/* tlbench
op: attention_backward
dtype: [f32, f16, bf16]
args: q, k, v, o, lse, dout, dq, dk, dv, i64(batch * kv_heads), i64(heads / kv_heads * q_len),
  i64(q_len), i64(kv_len), i64(dim), causal, window, scale, softcap, base2
*/
#include "kernels/shared/cpu/rows.h"

enum { Q, K, V, O, LSE, DOUT, DQ, DK, DV, CACHES, QUERIES, Q_LEN, KV_LEN, DIM };
enum { CAUSAL = DIM + 1, WINDOW, SCALE, SOFTCAP, BASE2 };

/* One KV head's matrices as f32, and then one query's rows. All rows are padded to `vectors`. */
typedef struct {
    const tlbench_call *call;
    int64_t vectors;
    vec *k, *v, *dk, *dv;
    vec *q, *dout, *o, *dq;
} head;

static void widen(const head *h, vec *to, int argument, int64_t row) {
    int64_t dim = arg_int(h->call, DIM);
    tensor from = tensor_from(arg_tensor(h->call, argument), row * dim);
    for (int64_t i = 0; i < h->vectors; i++)
        to[i] = vec_load(from, i * LANES, dim);
}

static void narrow(const head *h, const vec *from, int argument, int64_t row) {
    int64_t dim = arg_int(h->call, DIM);
    store_scaled(tensor_from(arg_tensor(h->call, argument), row * dim), from, dim, 1);
}

/* Keys [first, first + count), which are at most LANES. */
static void meet_keys(const head *h, float lse, int64_t first, int64_t count) {
    float scale = (float)h->call->args[SCALE].real, cap = (float)h->call->args[SOFTCAP].real;
    int64_t n = h->vectors;
    vec scores = {0}, slopes = {0};
    for (int64_t j = 0; j < count; j++) {
        const vec *k = h->k + (first + j) * n, *v = h->v + (first + j) * n;
        vec score = {0}, slope = {0};
        for (int64_t i = 0; i < n; i++) {
            score += h->q[i] * k[i];
            slope += h->dout[i] * (v[i] - h->o[i]);
        }
        scores[j] = lanes_sum(score) * scale;
        slopes[j] = lanes_sum(slope) * scale;
    }
    if (cap > 0) {
        vec share = 1 - 2 / (1 + vec_exp(scores * (2 / cap)));
        scores = cap * share;
        slopes *= 1 - share * share;
    }
    vec p = vec_exp(scores - lse);
    for (int64_t j = 0; j < count; j++) {
        int64_t at = (first + j) * n;
        float weight = p[j], slope = p[j] * slopes[j];
        for (int64_t i = 0; i < n; i++) {
            h->dq[i] += slope * h->k[at + i];
            h->dk[at + i] += slope * h->q[i];
            h->dv[at + i] += weight * h->dout[i];
        }
    }
}

static void differentiate_query(const head *h, int64_t row) {
    const tlbench_call *call = h->call;
    int64_t q_len = arg_int(call, Q_LEN), kv_len = arg_int(call, KV_LEN);
    int64_t own_end = row % q_len + kv_len - q_len + 1, window = arg_int(call, WINDOW);
    int64_t end = arg_int(call, CAUSAL) ? own_end : kv_len;
    float lse = ((const float *)call->args[LSE].pointer)[row];
    lse *= arg_int(call, BASE2) ? 0.693147181F : 1;
    widen(h, h->q, Q, row);
    widen(h, h->dout, DOUT, row);
    widen(h, h->o, O, row);
    memset(h->dq, 0, (size_t)h->vectors * sizeof(vec));
    for (int64_t key = window && own_end > window ? own_end - window : 0; key < end; key += LANES)
        meet_keys(h, lse, key, min_i64(LANES, end - key));
    narrow(h, h->dq, DQ, row);
}

static void differentiate_heads(const void *call, int64_t first, int64_t end, void *workspace) {
    int64_t kv_len = arg_int(call, KV_LEN), queries = arg_int(call, QUERIES);
    int64_t n = ceil_div(arg_int(call, DIM), LANES), size = kv_len * n;
    vec *matrices = workspace, *rows = matrices + 4 * size;
    head h = {
        call, n,        matrices,     matrices + size, matrices + 2 * size, matrices + 3 * size,
        rows, rows + n, rows + 2 * n, rows + 3 * n};
    for (int64_t cache = first; cache < end; cache++) {
        memset(h.dk, 0, (size_t)(2 * size) * sizeof(vec));
        for (int64_t key = 0; key < kv_len; key++) {
            widen(&h, h.k + key * n, K, cache * kv_len + key);
            widen(&h, h.v + key * n, V, cache * kv_len + key);
        }
        for (int64_t row = cache * queries; row < (cache + 1) * queries; row++)
            differentiate_query(&h, row);
        for (int64_t key = 0; key < kv_len; key++) {
            narrow(&h, h.dk + key * n, DK, cache * kv_len + key);
            narrow(&h, h.dv + key * n, DV, cache * kv_len + key);
        }
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t kv_len = arg_int(call, KV_LEN), dim = arg_int(call, DIM);
    return run_tasks(call, (tasks){.count = arg_int(call, CACHES),
                                   .item_cost = arg_int(call, QUERIES) * kv_len * dim,
                                   .workspace_bytes = 4 * (size_t)(kv_len + 1) * padded_bytes(dim),
                                   .body = differentiate_heads,
                                   .context = call});
}
