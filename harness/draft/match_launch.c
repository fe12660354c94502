/* The grid, from how the body uses its indices: `i = global id; if (i < n)` gives `global: n`. */
#include "harness/draft/match.h"

#include <string.h>

static const char THREAD_IDS[] = "get_global_id global_id gl_GlobalInvocationID";
static const char GROUP_IDS[] = "blockIdx get_group_id group_id gl_WorkGroupID";
static const char GROUP_SIZES[] = "blockDim get_local_size local_size gl_WorkGroupSize";
static const char LOCAL_IDS[] = "threadIdx get_local_id local_id gl_LocalInvocationID";

typedef struct {
    bool used, by_thread;
    const char *extent; /* or NULL */
} axis;

/* Of `blockIdx.y` or `get_group_id(1)`, if `at` is among `ids`; else -1. */
static int axis_of(const token *at, const char *ids) {
    if (!token_among(at, ids) || !token_among(at + 1, ". ("))
        return -1;
    return token_among(at + 2, "x 0")   ? 0
           : token_among(at + 2, "y 1") ? 1
           : token_among(at + 2, "z 2") ? 2
                                        : -1;
}

static const token *find_id(const token *first, const token *end, const char *ids, int d) {
    for (const token *at = first; at < end; at++)
        if (axis_of(at, ids) == d)
            return at;
    return NULL;
}

static const char *value_of(const matching *m, const token *name) {
    const formal_list *lists[] = {&m->sig->params, &m->sig->template_params};
    const guess *guesses[] = {m->args, m->template_args};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            if (token_is(name, lists[l]->items[i].name))
                return guesses[l][i].value;
    const char *constant = signature_constant(m->file, name);
    return *constant >= '0' && *constant <= '9' ? constant : NULL;
}

/* Arithmetic on parameters and constants, in the header's names; NULL for anything else. */
static const char *translate_bound(const matching *m, const token *at) {
    text out = {0};
    bool known = true;
    for (const token *end = tokens_seek(at, "; & | ? ,"); known && at < end; at++) {
        if (at->kind == TOKEN_NAME && token_is(at + 1, ".") && at + 2 < end)
            at += 2; /* a member of the push constants */
        const char *word = at->kind == TOKEN_OTHER ? at->text : value_of(m, at);
        known = word && (at->kind != TOKEN_OTHER || token_among(at, "* / + - ( )"));
        text_printf(&out, token_among(at, "* / + -") ? " %s " : "%s", known ? word : "");
    }
    const char *bound = text_finish(&out, m->file->pool);
    return known && *bound ? bound : NULL;
}

static const char *find_bound(const matching *m, const token *variable) {
    for (const token *at = variable + 1; at + 3 < m->sig->body_end; at++) {
        if (!token_is(at, variable->text) || !token_among(at - 1, "( ; & |"))
            continue;
        if (token_is(at + 1, "<") && !token_among(at + 2, "< ="))
            return translate_bound(m, at + 2);
        if (token_is(at + 1, ">") && token_is(at + 2, "="))
            return translate_bound(m, at + 3);
    }
    return NULL;
}

static size_t count_operators(const token *first, const token *end) {
    size_t count = 0;
    for (const token *at = first; at < end; at++)
        count += token_among(at, "* / + - % < >");
    return count;
}

/* Without a test in the body: a group for each row, or a thread for each element of a vector. */
static const char *usual_extent(const op_spec *op, bool by_thread) {
    const tensor_spec *output = &op->tensors[op->output_order[0]];
    bool fits =
        (output->rank == 1 || (output->rank == 2 && !by_thread)) && output->dims[0]->variables;
    return fits ? output->dims[0]->source : NULL;
}

static axis read_axis(const matching *m, int d, int axes) {
    const token *body = m->sig->body, *end = m->sig->body_end;
    const token *thread = find_id(body, end, THREAD_IDS, d),
                *group = find_id(body, end, GROUP_IDS, d);
    const token *id = thread ? thread : group, *equals = id;
    axis found = {.used = id != NULL, .by_thread = thread != NULL};
    if (!id)
        return found;
    while (equals > body + 1 && !token_among(equals, "= ; {"))
        equals--;
    const token *last = tokens_seek(equals + 1, "; ,");
    size_t operators = count_operators(equals, last);
    if (!thread && operators == 2 && find_id(equals, last, GROUP_SIZES, d) &&
        find_id(equals, last, LOCAL_IDS, d)) {
        found.by_thread = true;
        operators = 0;
    }
    if (!token_is(equals, "=") || operators)
        return found;
    found.extent = find_bound(m, equals - 1);
    if (!found.extent && axes == 1)
        found.extent = usual_extent(m->op, found.by_thread);
    return found;
}

static int count_axes(const signature *sig, const char *ids) {
    int count = 0;
    for (int d = 0; d < 3; d++)
        count = find_id(sig->body, sig->body_end, ids, d) ? d + 1 : count;
    return count;
}

static guess guess_local(const matching *m, int axes) {
    static const char *const USUAL[] = {"256", "256", "16, 16", "8, 8, 4"};
    const signature *sig = m->sig;
    int local_axes = count_axes(sig, LOCAL_IDS);
    bool uses_groups = local_axes || count_axes(sig, GROUP_IDS);
    if (sig->fixes_local || (m->file->language == LANGUAGE_OPENCL && !uses_groups))
        return (guess){0};
    local_axes = MAX(local_axes, count_axes(sig, THREAD_IDS));
    if (local_axes <= 1 && m->threads)
        return (guess){m->threads,
                       string_equal(sig->local[0], m->threads) ? NULL : "from the name"};
    if (local_axes <= 1 && sig->local[0] && strspn(sig->local[0], "0123456789"))
        return (guess){sig->local[0], "the source's bound or default"};
    return (guess){USUAL[local_axes ? local_axes : MIN(axes, 1)],
                   "a usual size; the kernel may need another"};
}

/* Metal's positions are parameters. Only one of a single dimension is followed. */
static const char *extent_of_position(const matching *m) {
    const token *position = m->sig->position;
    if (!position || !token_among(position - 1, "uint ushort"))
        return NULL;
    const char *bound = find_bound(m, position);
    return bound ? bound : usual_extent(m->op, m->sig->positions_threads);
}

void match_launch(matching *m) {
    int axes = MAX(count_axes(m->sig, THREAD_IDS), count_axes(m->sig, GROUP_IDS));
    text grid = {0};
    bool complete = axes > 0;
    m->counts_threads = read_axis(m, 0, axes).by_thread;
    for (int d = 0; d < axes; d++) {
        axis a = read_axis(m, d, axes);
        bool known = a.extent && a.by_thread == m->counts_threads;
        text_separate(&grid, ", ");
        if (known || !a.used)
            text_append(&grid, known ? a.extent : "1");
        else
            text_printf(&grid, "TODO_%c", "xyz"[d]);
        complete &= known || !a.used;
    }
    if (!axes) {
        const char *extent = extent_of_position(m);
        text_append(&grid, extent ? extent : "TODO_x");
        m->counts_threads = m->sig->positions_threads;
        complete = extent;
    }
    m->grid = (guess){text_finish(&grid, m->file->pool),
                      complete            ? "guessed from the body's indices"
                      : m->counts_threads ? "how many threads does the host launch?"
                                          : "how many groups does the host launch?"};
    m->local = guess_local(m, axes);
}
