/* tlbench
op: attention
dtype: [f32, f16, bf16]
args: q, k, v, o, i64(batch), i64(heads), i64(kv_heads), i64(q_len), i64(kv_len), i64(kv_cap),
  i64(dim), causal
*/
/* An online softmax over runs of keys. The queries that share a KV head lie together. Where they
 * are many, each takes a lane and both products are tiled; a few go one at a time. */
#include "kernels/shared/cpu/gemm.h"
#include "kernels/shared/cpu/rows.h"

enum { Q, K, V, O, BATCH, HEADS, KV_HEADS, Q_LEN, KV_LEN, KV_CAP, DIM, CAUSAL };
enum { KEYS = 16 * TILE_ROWS, QUERIES = 64, TILE_COLS = 2 * LANES };

typedef struct {
    tensor q, k, v, o;
    int64_t q_len, kv_len, dim;
    int64_t cache_size, queries_per_cache;
    bool causal;
    float factor;
} job;

static int64_t keys_seen(const job *j, int64_t query) {
    return j->causal ? j->kv_len - (j->q_len - 1 - query % j->q_len) : j->kv_len;
}

/* One query at a time */

static void attend_singly(const void *context, int64_t first, int64_t end, void *workspace) {
    const job *j = context;
    int64_t dim = j->dim, vectors = ceil_div(dim, LANES);
    vec *sums = workspace, weights[KEYS / LANES];
    float *q = (float *)(sums + vectors);
    tensor scores = tensor_of_floats((float *)weights);
    for (int64_t query = first; query < end; query++) {
        int64_t cache = query / j->queries_per_cache * j->cache_size, seen = keys_seen(j, query);
        float top = -INFINITY, total = 0;
        tensor_copy(tensor_of_floats(q), tensor_from(j->q, query * dim), dim);
        memset(sums, 0, padded_bytes(dim));
        for (int64_t key = 0; key < seen; key += KEYS) {
            int64_t keys = min_i64(KEYS, seen - key), at = cache + key * dim;
            store_dots(scores, tensor_from(j->k, at), q, keys, dim, j->factor);
            float new_top = fmaxf(top, row_max(scores, keys)), fade = expf(top - new_top);
            top = new_top;
            total = total * fade + row_exp(weights, scores, keys, top);
            for (int64_t i = 0; i < vectors; i++)
                sums[i] *= fade;
            add_weighted_rows(sums, (float *)weights, tensor_from(j->v, at), keys, dim);
        }
        store_scaled(tensor_from(j->o, query * dim), sums, dim, 1 / total);
    }
}

/* A query in each lane */

typedef struct {
    int64_t width;  /* the lanes in use: the queries, in whole tiles */
    float *queries; /* [dim, QUERIES] */
    float *sums;    /* [dim in whole tiles, QUERIES] */
    float *weights; /* [KEYS, QUERIES] */
    float *run;     /* [KEYS, dim] of k or v, and room for a tile to reach past them */
    float top[QUERIES], total[QUERIES];
    int64_t seen[QUERIES];
} lane_state;

static size_t lane_workspace_bytes(int64_t dim) {
    return (size_t)((2 * dim + TILE_ROWS + KEYS) * QUERIES + KEYS * dim + TILE_ROWS) *
           sizeof(float);
}

static void widen_run(const job *j, lane_state *s, tensor from, int64_t keys) {
    int64_t whole = ceil_div(keys, TILE_ROWS) * TILE_ROWS;
    tensor_copy(tensor_of_floats(s->run), from, keys * j->dim);
    memset(s->run + keys * j->dim, 0,
           (size_t)((whole - keys) * j->dim + TILE_ROWS) * sizeof(float));
}

/* Turns a run's dot products into weights, for the queries of one vector. */
static void weigh_lanes(const job *j, lane_state *s, int64_t lane, int64_t key, int64_t keys) {
    vec_i32 seen;
    for (int i = 0; i < LANES; i++)
        seen[i] = s->seen[lane + i] < key ? 0 : (int32_t)min_i64(s->seen[lane + i] - key, KEYS);
    vec *old_top = (vec *)(s->top + lane), top = *old_top, total = {0};
    for (int32_t i = 0; i < keys; i++) {
        vec *score = (vec *)(s->weights + i * QUERIES + lane);
        *score = vec_select(i < seen, *score * j->factor, vec_of(-INFINITY));
        top = vec_max(top, *score);
    }
    for (int64_t i = 0; i < keys; i++) {
        vec *score = (vec *)(s->weights + i * QUERIES + lane);
        *score = vec_exp(*score - top);
        total += *score;
    }
    vec fade = vec_exp(*old_top - top);
    *old_top = top;
    *(vec *)(s->total + lane) = *(vec *)(s->total + lane) * fade + total;
    for (int64_t d = 0; d < j->dim; d++)
        *(vec *)(s->sums + d * QUERIES + lane) *= fade;
}

static void attend_to_run(const job *j, lane_state *s, int64_t cache, int64_t key, int64_t keys) {
    int64_t dim = j->dim;
    widen_run(j, s, tensor_from(j->k, cache + key * dim), keys);
    memset(s->weights, 0, (size_t)ceil_div(keys, TILE_ROWS) * TILE_ROWS * QUERIES * sizeof(float));
    for (int64_t lane = 0; lane < s->width; lane += TILE_COLS)
        for (int64_t i = 0; i < keys; i += TILE_ROWS)
            tile_product(s->weights + i * QUERIES + lane, QUERIES, s->run + i * dim, dim, 1,
                         s->queries + lane, QUERIES, dim);
    for (int64_t lane = 0; lane < s->width; lane += LANES)
        weigh_lanes(j, s, lane, key, keys);
    widen_run(j, s, tensor_from(j->v, cache + key * dim), keys);
    for (int64_t lane = 0; lane < s->width; lane += TILE_COLS)
        for (int64_t d = 0; d < dim; d += TILE_ROWS)
            tile_product(s->sums + d * QUERIES + lane, QUERIES, s->run + d, 1, dim,
                         s->weights + lane, QUERIES, keys);
}

/* Spare lanes repeat the last query. Returns the most keys that any lane sees. */
static int64_t load_lanes(const job *j, lane_state *s, int64_t first, int64_t count) {
    int64_t most = 0;
    s->width = ceil_div(count, TILE_COLS) * TILE_COLS;
    memset(s->sums, 0, (size_t)(j->dim + TILE_ROWS) * QUERIES * sizeof(float));
    for (int64_t lane = 0; lane < s->width; lane++) {
        int64_t query = first + min_i64(lane, count - 1);
        tensor_copy(tensor_of_floats(s->run), tensor_from(j->q, query * j->dim), j->dim);
        for (int64_t d = 0; d < j->dim; d++)
            s->queries[d * QUERIES + lane] = s->run[d];
        s->top[lane] = -INFINITY;
        s->total[lane] = 0;
        s->seen[lane] = keys_seen(j, query);
        most = s->seen[lane] > most ? s->seen[lane] : most;
    }
    return most;
}

static void attend_in_lanes(const void *context, int64_t first, int64_t end, void *workspace) {
    const job *j = context;
    int64_t dim = j->dim, items_per_cache = ceil_div(j->queries_per_cache, QUERIES);
    lane_state s = {.queries = workspace};
    s.sums = s.queries + dim * QUERIES;
    s.weights = s.sums + (dim + TILE_ROWS) * QUERIES;
    s.run = s.weights + KEYS * QUERIES;
    for (int64_t item = first; item < end; item++) {
        int64_t cache = item / items_per_cache, start = item % items_per_cache * QUERIES;
        int64_t query = cache * j->queries_per_cache + start;
        int64_t count = min_i64(QUERIES, j->queries_per_cache - start);
        int64_t seen = load_lanes(j, &s, query, count);
        for (int64_t key = 0; key < seen; key += KEYS)
            attend_to_run(j, &s, cache * j->cache_size, key, min_i64(KEYS, seen - key));
        for (int64_t lane = 0; lane < count; lane++) {
            for (int64_t d = 0; d < dim; d++)
                s.run[d] = s.sums[d * QUERIES + lane] / s.total[lane];
            tensor_copy(tensor_from(j->o, (query + lane) * dim), tensor_of_floats(s.run), dim);
        }
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t dim = arg_int(call, DIM), caches = arg_int(call, BATCH) * arg_int(call, KV_HEADS);
    job j = {
        .q = arg_tensor(call, Q),
        .k = arg_tensor(call, K),
        .v = arg_tensor(call, V),
        .o = arg_tensor(call, O),
        .q_len = arg_int(call, Q_LEN),
        .kv_len = arg_int(call, KV_LEN),
        .dim = dim,
        .cache_size = arg_int(call, KV_CAP) * dim,
        .queries_per_cache = arg_int(call, HEADS) / arg_int(call, KV_HEADS) * arg_int(call, Q_LEN),
        .causal = arg_int(call, CAUSAL),
        .factor = 1 / sqrtf((float)dim),
    };
    bool few = j.queries_per_cache < LANES;
    return run_tasks(
        call, (tasks){.count = caches * ceil_div(j.queries_per_cache, few ? 1 : QUERIES),
                      .item_cost = j.kv_len * dim * (few ? 2 : 16),
                      .workspace_bytes = few ? 2 * padded_bytes(dim) : lane_workspace_bytes(dim),
                      .body = few ? attend_singly : attend_in_lanes,
                      .context = &j});
}
