#include "reference/paged.h"

enum { SEQS, HEADS, DIM, ROPE_DIM, PAGES, PAGE_SIZE, MAX_PAGES, MIN_LEN, SCALE, BASE2, CSR };
enum { Q, KV, TABLE, LENS, INDPTR, INDICES, LAST_PAGE_LEN };

static paged describe(const op_case *c) {
    int64_t key_dim = op_int(c, DIM) + op_int(c, ROPE_DIM);
    return (paged){
        .q = Q,
        .k = KV,
        .v = KV,
        .table = TABLE,
        .lens = LENS,
        .q_starts = NO_INPUT,
        .sinks = NO_INPUT,
        .indptr = INDPTR,
        .indices = INDICES,
        .last_page_len = LAST_PAGE_LEN,
        .csr = op_int(c, CSR),
        .seqs = op_int(c, SEQS),
        .tokens = op_int(c, SEQS),
        .q_max = 1,
        .min_len = op_int(c, MIN_LEN),
        .heads = op_int(c, HEADS),
        .kv_heads = 1,
        .key_dim = key_dim,
        .value_dim = op_int(c, DIM),
        .pages = op_int(c, PAGES),
        .page_size = op_int(c, PAGE_SIZE),
        .max_pages = op_int(c, MAX_PAGES),
        .scores = {key_dim, op_real(c, SCALE), 0, lse_unit(op_int(c, BASE2))},
        .value_factor = 1,
    };
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    paged p = describe(c);
    paged_adjust_input(c, &p, stretch);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *outputs) {
    paged p = describe(c);
    paged_compute(c, &p, first, end, outputs);
}

static void mark_unused(const op_case *c, int input, bool *unused) {
    paged p = describe(c);
    paged_unused(c, &p, input, unused);
}

static void count_work(const op_case *c, op_work *work) {
    paged p = describe(c);
    paged_count_work(c, &p, work);
}

static const char MLA_STARTER[] =
    "// One thread for each head of each sequence, with an online softmax.\n"
    "int row = global_id(0), seq = row / heads, width = dim + rope_dim;\n"
    "if (seq >= seqs)\n"
    "    return;\n"
    "float top = -3e38f, total = 0.0f, sums[512];\n"
    "for (int d = 0; d < dim; d++)\n"
    "    sums[d] = 0.0f;\n"
    "for (int key = 0; key < lens[seq]; key++) {\n"
    "    int slot = table[seq * max_pages + key / page_size] * page_size + key % page_size;\n"
    "    float score = 0.0f;\n"
    "    for (int d = 0; d < width; d++)\n"
    "        score += q[row * width + d] * kv[slot * width + d];\n"
    "    score *= scale;\n"
    "    float kept = score > top ? exp(top - score) : 1.0f;\n"
    "    top = fmax(top, score);\n"
    "    float weight = exp(score - top);\n"
    "    total = total * kept + weight;\n"
    "    for (int d = 0; d < dim; d++)\n"
    "        sums[d] = sums[d] * kept + weight * kv[slot * width + d];\n"
    "}\n"
    "for (int d = 0; d < dim; d++)\n"
    "    o[row * dim + d] = sums[d] / total;\n";

OP_DEFINE(mla_decode) = {
    .name = "mla_decode",
    .summary =
        "latent attention: all heads share one paged cache, whose keys begin with the values",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"seqs", OP_SIZE, .model_sizes = "8, 64, 128"},
            {"heads", OP_SIZE, .model_sizes = "16, 64, 128"},
            {"dim", OP_SIZE, .model_sizes = "256, 512"},
            {"rope_dim", OP_SIZE, .model_sizes = "32, 64"},
            PAGE_SIZES,
            MIN_LEN_OPTION,
            SCALE_OPTION("dim + rope_dim"),
            BASE2_OPTION,
            CSR_OPTION,
        },
    .require = PAGE_RULES " && dim >= 1 && base2 <= 1",
    .inputs = {{"q", "seqs, heads, dim + rope_dim", .role = OP_DATA},
               {"kv", "pages, page_size, dim + rope_dim", .role = OP_WEIGHT},
               PAGE_INPUTS,
               PAGE_LISTS},
    .outputs = {{"o", .shape = "seqs, heads, dim"},
                {"lse", "seqs, heads", .dtype = "f32", .optional = true, .extra = true}},
    .ranges = {PAGE_RANGES},
    .flops = "seqs * heads * (2 * dim + rope_dim) * max_pages * page_size",
    .rows = "seqs * heads",
    ATTENTION_TOLERANCES,
    .terms = "max_pages * page_size",
    .patterns = ATTENTION_PATTERNS,
    .advisory_patterns = OP_PATTERN(NAN),
    .adjust_input = adjust_input,
    .compute = compute,
    .unused = mark_unused,
    .count_work = count_work,
    .edge_cases =
        "seqs = 2, heads = 3, dim = 512, rope_dim = 64, pages = 4, page_size = 8, max_pages = 2;"
        "seqs = 5, heads = 2, dim = 32, rope_dim = 8, pages = 12, page_size = 64, max_pages = 2;"
        "seqs = 3, heads = 17, dim = 16, rope_dim = 4, pages = 99, page_size = 1, max_pages = 33;"
        "seqs = 12, heads = 2, dim = 8, pages = 30, page_size = 8, max_pages = 2, min_len = 0;"
        "seqs = 3, dim = 8, pages = 60, page_size = 32, max_pages = 20, pattern = large;"
        "seqs = 3, dim = 8, pages = 20, page_size = 16, max_pages = 6, pattern = shifted",
    .example =
        "seqs = 2, heads = 4, dim = 128, rope_dim = 32, pages = 9, page_size = 16, max_pages = 4",
    .starter = {"global: seqs * heads",
                "dim <= 512 &&\n"
                "  max(seqs * heads, pages * page_size) * (dim + rope_dim) < 2e9",
                MLA_STARTER},
    .synonyms = {{"mla_decode", "mla"},
                 {"kv", "kvcache kcache"},
                 {"table", "blocktable blocktables pagetable"},
                 {"lens", "seqlens contextlens cacheseqlens"},
                 {"page_size", "blocksize"},
                 {"dim", "kvlorarank headdimv"},
                 {"scale", "softmaxscale smscale"}},
};
