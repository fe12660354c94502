#include "reference/paged.h"

enum { SEQS, HEADS, DIM, PAGES, PAGE_SIZE, MAX_PAGES, KV_HEADS, Q_MAX, TOKENS, MIN_LEN };
enum { SCALE = MIN_LEN + 1, WINDOW, SOFTCAP, HAS_SINKS, K_SCALE, V_SCALE, BASE2, K_PACK, CSR };
enum { Q, K, V, TABLE, LENS, Q_STARTS, SINKS, INDPTR, INDICES, LAST_PAGE_LEN };

static paged describe(const op_case *c) {
    return (paged){
        .q = Q,
        .k = K,
        .v = V,
        .table = TABLE,
        .lens = LENS,
        .q_starts = Q_STARTS,
        .sinks = op_int(c, HAS_SINKS) ? SINKS : NO_INPUT,
        .indptr = INDPTR,
        .indices = INDICES,
        .last_page_len = LAST_PAGE_LEN,
        .csr = op_int(c, CSR),
        .seqs = op_int(c, SEQS),
        .tokens = op_int(c, TOKENS),
        .q_max = op_int(c, Q_MAX),
        .min_len = op_int(c, MIN_LEN),
        .heads = op_int(c, HEADS),
        .kv_heads = op_int(c, KV_HEADS),
        .key_dim = op_int(c, DIM),
        .value_dim = op_int(c, DIM),
        .pages = op_int(c, PAGES),
        .page_size = op_int(c, PAGE_SIZE),
        .max_pages = op_int(c, MAX_PAGES),
        .window = op_int(c, WINDOW),
        .k_pack = op_int(c, K_PACK),
        .scores = {op_int(c, DIM), op_real(c, SCALE) * op_real(c, K_SCALE), op_real(c, SOFTCAP),
                   lse_unit(op_int(c, BASE2))},
        .value_factor = op_real(c, V_SCALE),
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

static const char PAGED_STARTER[] =
    "// One thread for each head of each token, with an online softmax.\n"
    "int row = global_id(0), token = row / heads, seq = 0;\n"
    "if (token >= tokens)\n"
    "    return;\n"
    "while (q_starts[seq + 1] <= token)\n"
    "    seq++;\n"
    "int keys = lens[seq] - (q_starts[seq + 1] - 1 - token);\n"
    "float top = -3e38f, total = 0.0f, sums[256];\n"
    "for (int d = 0; d < dim; d++)\n"
    "    sums[d] = 0.0f;\n"
    "for (int key = 0; key < keys; key++) {\n"
    "    int slot = table[seq * max_pages + key / page_size] * page_size + key % page_size;\n"
    "    int at = (slot * kv_heads + row % heads / (heads / kv_heads)) * dim;\n"
    "    float score = 0.0f;\n"
    "    for (int d = 0; d < dim; d++)\n"
    "        score += scale * q[row * dim + d] * k[at + d];\n"
    "    float kept = score > top ? exp(top - score) : 1.0f;\n"
    "    top = fmax(top, score);\n"
    "    float weight = exp(score - top);\n"
    "    total = total * kept + weight;\n"
    "    for (int d = 0; d < dim; d++)\n"
    "        sums[d] = sums[d] * kept + weight * v[at + d];\n"
    "}\n"
    "for (int d = 0; d < dim; d++)\n"
    "    o[row * dim + d] = sums[d] / total;\n";

OP_DEFINE(paged_attention) = {
    .name = "paged_attention",
    .summary = "causal attention of a ragged batch over a paged KV cache, for decoding and prefill",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"seqs", OP_SIZE, .model_sizes = "8, 64, 256"},
            {"heads", OP_SIZE, .model_sizes = "12, 28, 32"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},
            PAGE_SIZES,
            {"kv_heads", OP_OPTION, "heads",
             .trials = "kv_heads = 1; kv_heads = 2, heads = 6; kv_heads = 3, heads = 12;"
                       "kv_heads = 2, heads = 24"},
            {"q_max", OP_OPTION, "1",
             .trials = "q_max = min(3, max_pages * page_size);"
                       "q_max = min(19, max_pages * page_size);"
                       "q_max = min(150, max_pages * page_size)"},
            {"tokens", OP_OPTION, "q_max + (seqs - 1) * (q_max + 1) / 2",
             .trials = "tokens = seqs * q_max; tokens = seqs + q_max - 1"},
            MIN_LEN_OPTION,
            SCALE_OPTION("dim"),
            WINDOW_OPTION,
            SOFTCAP_OPTION,
            SINKS_OPTION,
            /* Powers of two, so that a kernel may round scaled keys and values to its dtype. */
            {"k_scale", OP_REAL_OPTION, "1.0", .trials = "k_scale = 0.5"},
            {"v_scale", OP_REAL_OPTION, "1.0", .trials = "v_scale = 4.0"},
            BASE2_OPTION,
            K_PACK_OPTION,
            CSR_OPTION,
        },
    .require = "kv_heads >= 1 && heads % max(kv_heads, 1) == 0 && " PAGE_RULES " && "
               "q_max >= 1 && q_max <= max_pages * page_size && tokens <= seqs * q_max && "
               "(q_max > 1 || tokens == seqs) && tokens >= min(seqs, 1) && softcap >= 0 && "
               "has_sinks <= 1 && base2 <= 1 && " K_PACK_RULE,
    .inputs = {{"q", "tokens, heads, dim", .role = OP_DATA},
               {"k", "pages, page_size, kv_heads, dim", .role = OP_WEIGHT},
               {"v", "pages, page_size, kv_heads, dim", .role = OP_WEIGHT},
               PAGE_INPUTS,
               {"q_starts", "seqs + 1", OP_WEIGHT, "i32"},
               SINKS_INPUT,
               PAGE_LISTS},
    .outputs = {{"o", .shape = "tokens, heads, dim"},
                {"lse", "tokens, heads", .dtype = "f32", .optional = true, .extra = true}},
    .ranges = {PAGE_RANGES, {"q_starts", "0", "tokens"}, SINKS_RANGE},
    .flops = "2 * tokens * heads * dim * max_pages * page_size",
    .rows = "tokens * heads",
    ATTENTION_TOLERANCES,
    .terms = "max_pages * page_size",
    .patterns = ATTENTION_PATTERNS,
    .advisory_patterns = OP_PATTERN(NAN),
    .adjust_input = adjust_input,
    .compute = compute,
    .unused = mark_unused,
    .count_work = count_work,
    .edge_cases =
        "seqs = 6, heads = 2, dim = 64, pages = 24, page_size = 16, max_pages = 3, pattern = "
        "normal;"
        "seqs = 9, heads = 2, dim = 8, pages = 400, page_size = 1, max_pages = 40, pattern = "
        "peaked;"
        "seqs = 3, heads = 4, dim = 8, pages = 210, page_size = 16, max_pages = 70, pattern = "
        "large;"
        "seqs = 3, heads = 2, dim = 8, pages = 9, page_size = 256, max_pages = 3, pattern = "
        "shifted;"
        "seqs = 2, heads = 28, kv_heads = 4, dim = 32, pages = 6, page_size = 16, max_pages = 2;"
        "seqs = 12, heads = 2, dim = 8, pages = 40, page_size = 4, max_pages = 3, q_max = 5;"
        "seqs = 3, heads = 1, dim = 8, pages = 30, page_size = 16, max_pages = 9, q_max = 70;"
        "seqs = 12, heads = 2, dim = 16, pages = 30, page_size = 8, max_pages = 2, min_len = 0;"
        "seqs = 5, heads = 2, dim = 8, pages = 32, page_size = 16, max_pages = 6, window = 21",
    .example = "seqs = 4, heads = 4, dim = 64, pages = 40, page_size = 16, max_pages = 8",
    .starter = {"global: tokens * heads",
                "q_max >= 1 && dim <= 256 &&\n"
                "  max(tokens, pages * page_size) * heads * dim < 2e9",
                PAGED_STARTER},
    .synonyms = {{"paged_attention", "paged pagedattn"},
                 {"k", "kcache keycache"},
                 {"v", "vcache valuecache"},
                 {"table", "blocktable blocktables pagetable"},
                 {"lens", "seqlens contextlens cacheseqlens"},
                 {"q_starts", "cuseqlensq querystartloc qoindptr"},
                 {"page_size", "blocksize"},
                 {"max_pages", "maxblocks maxnumblocksperseq"}},
};
