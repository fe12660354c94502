#include "harness/draft/match.h"

#include "harness/model/old_output.h"

#include <ctype.h>
#include <string.h>

/* Names are compared without case and underscores. */
static const char OUTPUT_NAMES[] = "out output dst dest result res y o";
/* For the names that several ops have. */
static const op_synonyms COMMON_SYNONYMS[] = {
    {"x", "in inp input src vec vector"},
    {"a", "mat matrix lhs src0"},
    {"b", "rhs src1"},
    {"w", "weight weights gamma filter"},
    {"bias", "beta b"},
    {"q", "query queries"},
    {"k", "key keys kcache keycache"},
    {"v", "value values vcache valuecache"},
    {"n", "size count len length numel nelem nelements numelements"},
    {"m", "rows nrows numrows"},
    {"rows", "nrows numrows numtokens"},
    {"cols", "ncols numcols columns hidden hiddensize hiddendim rowsize dim d"},
    {"eps", "epsilon"},
    {"dim", "d headdim headsize"},
    {"heads", "nheads numheads nhead nh"},
    {"kv_heads", "nkvheads numkvheads"},
    {"kv_len", "seqlen seqlenk"},
    {"batch", "batchsize"},
};

static const char GROUP_SIZE_NAMES[] =
    "blocksize block blockdim threads numthreads nthreads threadsperblock wg wgsize";

typedef struct {
    char text[256];
} plain_name;

static plain_name plain(const char *name) {
    plain_name out = {{0}};
    for (size_t length = 0; *name && length + 1 < sizeof(out.text); name++)
        if (isalnum((unsigned char)*name))
            out.text[length++] = (char)tolower((unsigned char)*name);
    return out;
}

/* tensorMapA and a_tma_desc stand for a. */
static plain_name without_map_words(plain_name name) {
    static const char *const WORDS[] = {"tensormap", "descriptor", "desc", "tmap", "tma", "map"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        char *at = strstr(name.text, WORDS[i]);
        if (at)
            memmove(at, at + strlen(WORDS[i]), strlen(at + strlen(WORDS[i])) + 1);
    }
    return name;
}

/* d_x, x_ptr and data_x all stand for x. */
static plain_name stem_of(const formal *f) {
    static const char *const PREFIXES[] = {"d_", "g_", "p_", "dev_", "data_", "buf_", "u_"};
    static const char *const SUFFIXES[] = {"_ptr", "_data", "_buf", "_buffer", "_d", "_dev"};
    plain_name name;
    const char *start = f->name;
    for (size_t i = 0; i < COUNT_OF(PREFIXES) && start == f->name; i++)
        if (string_starts_with(start, PREFIXES[i]))
            start += strlen(PREFIXES[i]);
    string_copy(name.text, sizeof(name.text), start);
    for (size_t i = 0; f->kind == FORMAL_BUFFER && i < COUNT_OF(SUFFIXES); i++)
        if (string_ends_with(name.text, SUFFIXES[i]))
            name.text[strlen(name.text) - strlen(SUFFIXES[i])] = '\0';
    return f->is_map ? without_map_words(plain(name.text)) : plain(name.text);
}

static bool is_among(const char *word, const char *words) {
    return token_among(&(token){.text = word}, words);
}

/* The length of the longest of `words` that `name` holds. */
static size_t longest_within(const char *name, const char *words) {
    size_t best = 0;
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        best = memmem(name, strlen(name), words, length) ? MAX(best, length) : best;
    }
    return best;
}

/* "" if the op has none. */
static const char *synonyms_in(const op_spec *op, const char *meaning) {
    for (size_t i = 0; i < OP_MAX_HINTS; i++)
        if (string_equal(op->def->synonyms[i].meaning, meaning))
            return op->def->synonyms[i].names;
    return "";
}

const op_spec *match_op(const char *name) {
    size_t count = 0, best_length = 0;
    const op_spec *ops = op_catalogue(&count), *best = NULL;
    plain_name wanted = plain(name);
    for (const op_spec *op = ops; op < ops + count; op++) {
        size_t length = longest_within(wanted.text, plain(op->name).text);
        length = MAX(length, longest_within(wanted.text, synonyms_in(op, op->name)));
        if (length > best_length)
            best = op, best_length = length;
    }
    return best;
}

/* A user's op also has the synonyms of all built-in ones. */
static bool is_synonym(const op_spec *op, const char *word, const char *meaning) {
    bool found = is_among(word, synonyms_in(op, meaning));
    for (size_t i = 0; i < COUNT_OF(COMMON_SYNONYMS); i++)
        found |= string_equal(COMMON_SYNONYMS[i].meaning, meaning) &&
                 is_among(word, COMMON_SYNONYMS[i].names);
    size_t count = 0;
    const op_spec *built_in = op_catalogue(&count);
    for (size_t i = 0; op->own && i < count; i++)
        found |= is_among(word, synonyms_in(&built_in[i], meaning));
    return found;
}

static bool is_called(const op_spec *op, const formal *f, const char *meaning, bool by_synonym) {
    plain_name stem = stem_of(f);
    return by_synonym ? is_synonym(op, stem.text, meaning)
                      : string_equal(stem.text, plain(meaning).text);
}

typedef enum { BY_NAME, BY_SYNONYM, BY_CONSTNESS, BY_ORDER } evidence;

static bool suits_tensor(const matching *m, const formal *f, int tensor, evidence how) {
    const char *name = m->op->tensors[tensor].def->name;
    bool is_output = m->op->outputs & TENSOR_BIT(tensor);
    if (f->kind != FORMAL_BUFFER || (is_output ? f->read_only : f->write_only))
        return false;
    if (m->op->tensors[tensor].def->extra)
        return is_called(m->op, f, name, how != BY_NAME);
    switch (how) {
    case BY_NAME: return is_called(m->op, f, name, false);
    case BY_SYNONYM:
        return is_output ? is_among(stem_of(f).text, OUTPUT_NAMES)
                         : is_called(m->op, f, name, true);
    case BY_CONSTNESS: return f->read_only || f->write_only;
    default: return true;
    }
}

/* Weights and biases of one dimension are what a kernel may do without. */
static bool is_optional(const op_spec *op, int tensor) {
    return op->tensors[tensor].role == ROLE_READ && op->tensors[tensor].rank == 1 &&
           is_among(op->tensors[tensor].def->name, "w bias");
}

static size_t buffers_left(const matching *m) {
    size_t count = 0;
    for (size_t i = 0; i < m->sig->params.count; i++)
        count += m->sig->params.items[i].kind == FORMAL_BUFFER && !m->args[i].value;
    return count;
}

static void match_tensors(matching *m, evidence how) {
    const formal_list *params = &m->sig->params;
    for (int t = 0; t < m->op->tensor_count; t++) {
        if (how == BY_ORDER && is_optional(m->op, t) && m->takers[m->op->output_order[0]] < 0 &&
            buffers_left(m) == 1)
            continue;
        for (size_t i = 0; i < params->count && m->takers[t] < 0; i++) {
            if (m->args[i].value || !suits_tensor(m, &params->items[i], t, how))
                continue;
            m->takers[t] = (int)i;
            m->args[i] = (guess){m->op->tensors[t].def->name,
                                 how >= BY_CONSTNESS ? "matched by its place" : NULL};
        }
    }
}

static bool is_real(const formal *f) {
    return f->has_type && DTYPES[f->type].is_float;
}

static bool suits_param(const op_spec *op, const formal *f, const op_param *param, evidence how) {
    bool is_number = f->kind == FORMAL_SCALAR || f->kind == FORMAL_CONSTANT;
    if (!is_number || (f->has_type && is_real(f) != (param->kind == OP_REAL_OPTION)))
        return false;
    if (how != BY_ORDER)
        return is_called(op, f, param->name, how == BY_SYNONYM);
    plain_name stem = stem_of(f);
    return param->kind == OP_SIZE && f->has_type && !string_starts_with(stem.text, "ld") &&
           !longest_within(stem.text, "stride pitch offset block tile");
}

static void match_numbers(const op_spec *op, const formal_list *formals, guess *guesses,
                          evidence how, unsigned *taken) {
    for (int p = 0; p < op->param_count; p++) {
        for (size_t i = 0; i < formals->count && !(*taken & PARAM_BIT(p)); i++) {
            if (guesses[i].value || !suits_param(op, &formals->items[i], op->params[p].def, how))
                continue;
            *taken |= PARAM_BIT(p);
            guesses[i] = (guess){op->params[p].def->name, how == BY_ORDER ? "matched by its place"
                                                          : how == BY_SYNONYM ? "a similar name"
                                                                              : NULL};
        }
    }
}

static void match_usual_args(matching *m) {
    const op_usual_arg *usual = m->op->def->usual_args;
    for (size_t i = 0; i < m->sig->params.count; i++) {
        const formal *f = &m->sig->params.items[i];
        for (size_t u = 0; u < OP_MAX_HINTS && usual[u].names && !m->args[i].value; u++) {
            if (f->kind != FORMAL_SCALAR || !is_among(stem_of(f).text, usual[u].names))
                continue;
            m->args[i] = (guess){usual[u].value, "its usual value"};
            m->reads_output |= usual[u].scales_output;
        }
    }
}

/* As x_row_stride does for x, and stride_in for in. */
static bool names_row_stride(const formal *f, const char *tensor) {
    static const char *const WORDS[] = {"rowstride", "striderow", "stride", "pitch", "ld"};
    plain_name name = stem_of(f);
    size_t length = strlen(tensor);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strlen(name.text) == length + strlen(WORDS[i]) &&
            ((string_starts_with(name.text, tensor) && string_ends_with(name.text, WORDS[i])) ||
             (string_starts_with(name.text, WORDS[i]) && string_ends_with(name.text, tensor))))
            return true;
    return false;
}

static void match_strides(matching *m) {
    const formal_list *params = &m->sig->params;
    for (size_t i = 0; i < params->count; i++) {
        const formal *f = &params->items[i];
        for (int t = 0; t < m->op->tensor_count && f->kind == FORMAL_SCALAR && !is_real(f); t++)
            if (!m->args[i].value && m->takers[t] >= 0 && m->op->tensors[t].rank == 2 &&
                names_row_stride(f, stem_of(&params->items[m->takers[t]]).text))
                m->args[i] = (guess){
                    arena_format(m->file->pool, "stride(%s, 0)", m->op->tensors[t].def->name),
                    "the step between rows, in elements"};
    }
}

static guess unknown(const matching *m, const formal *f, const char *question) {
    return (guess){arena_format(m->file->pool, "TODO_%s", f->name), question};
}

static guess leftover_arg(const matching *m, const formal *f) {
    switch (f->kind) {
    case FORMAL_UNBOUND: return (guess){"null", NULL};
    case FORMAL_BUFFER: return unknown(m, f, "a tensor, a buffer of `scratch`, or null?");
    case FORMAL_SHARED: return unknown(m, f, "how many bytes?");
    default:
        return unknown(m, f, f->has_type ? "which expression?" : "an expression, or struct(...)?");
    }
}

static bool types_a_buffer(const signature *sig, const formal *type) {
    size_t length = strlen(type->name);
    for (const formal *f = sig->params.items; f < sig->params.items + sig->params.count; f++)
        for (const char *at = f->declaration; (at = strstr(at, type->name)); at += length)
            if (f->kind == FORMAL_BUFFER && (at == f->declaration || at[-1] == ' ') &&
                (at[length] == ' ' || at[length] == '*'))
                return true;
    return false;
}

static guess leftover_template_arg(matching *m, const formal *f) {
    if (f->kind == FORMAL_TYPE && types_a_buffer(m->sig, f))
        return (guess){"TLBENCH_T", NULL};
    if (f->kind == FORMAL_CONSTANT && !m->threads &&
        (string_equal(m->sig->local[0], f->name) || is_among(stem_of(f).text, GROUP_SIZE_NAMES))) {
        m->threads = f->name;
        return (guess){f->preset ? f->preset : "256", f->preset ? NULL : "a usual group size"};
    }
    if (f->preset)
        return (guess){f->preset, NULL};
    return unknown(m, f, f->kind == FORMAL_TYPE ? "which type?" : "which value?");
}

/* With no parameter left for the output, a writable input must be it. */
static void match_in_place(matching *m) {
    m->overwritten = -1;
    FOR_EACH_TENSOR (t, m->takers[m->op->output_order[0]] < 0 ? m->op->inputs & ~m->op->outputs : 0)
        if (m->overwritten < 0 && m->takers[t] >= 0 &&
            !m->sig->params.items[m->takers[t]].read_only)
            m->overwritten = t;
}

static bool adds_to_output(const matching *m) {
    int taker = m->takers[m->op->output_order[0]];
    for (const token *at = m->sig->body; taker >= 0 && at + 3 < m->sig->body_end; at++)
        if (token_among(at, "atomicAdd atomic_add atomic_fetch_add unsafeAtomicAdd") &&
            token_is(at + 2 + token_is(at + 2, "&"), m->sig->params.items[taker].name))
            return true;
    return false;
}

void match_params(matching *m) {
    const formal_list *params = &m->sig->params, *templated = &m->sig->template_params;
    unsigned taken = 0;
    m->args = arena_alloc(m->file->pool, params->count, sizeof(guess));
    m->template_args = arena_alloc(m->file->pool, templated->count, sizeof(guess));
    for (int t = 0; t < MAX_TENSORS; t++)
        m->takers[t] = -1;
    for (evidence how = BY_NAME; how <= BY_ORDER; how++)
        match_tensors(m, how);
    for (evidence how = BY_NAME; how <= BY_SYNONYM; how++) {
        match_numbers(m->op, params, m->args, how, &taken);
        match_numbers(m->op, templated, m->template_args, how, &taken);
    }
    int factor = old_output_param(m->op);
    m->reads_output |= factor >= 0 && taken & PARAM_BIT(factor);
    match_usual_args(m);
    match_strides(m);
    match_numbers(m->op, params, m->args, BY_ORDER, &taken);
    for (size_t i = 0; i < params->count; i++)
        if (!m->args[i].value)
            m->args[i] = leftover_arg(m, &params->items[i]);
    for (size_t i = 0; i < templated->count; i++)
        if (!m->template_args[i].value)
            m->template_args[i] = leftover_template_arg(m, &templated->items[i]);
    match_in_place(m);
    m->reads_output |= adds_to_output(m);
    FOR_EACH_TENSOR (t, m->op->inputs)
        m->optional |= is_optional(m->op, t) ? 1U << t : 0;
}
