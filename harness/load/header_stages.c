/* The header's keys about launching: entry, args, groups, global, local, shared and launch. */
#include "harness/load/header.h"
#include "harness/load/header_args.h"
#include "harness/model/job_arg.h"

#include <stdlib.h>
#include <string.h>

static const char *const STAGE_KEYS[] = {"entry", "args", "groups", "global", "local", "shared"};

/* A function that returns its outputs gets a null and those after its own arguments. */
static void add_unseen_args(const kernel *k, kernel_stage *stage, string_list *words) {
    size_t seen = words->count;
    ARRAY_PUSH(words, "null");
    for (int slot = 0; slot < k->op->output_count; slot++) {
        const kernel_buffer *output = &k->buffers[k->op->output_order[slot]];
        if (output->role != ROLE_LEFT_OUT || string_list_find(words, output->name) >= 0)
            ARRAY_PUSH(words, output->name);
    }
    stage->unseen_args = words->count - seen;
}

typedef ARRAY(kernel_arg) kernel_arg_list;

/* A shader lays its push constants out itself, so it gets a struct's members one by one. */
static void add_arg(header_scope *scope, kernel_arg arg, kernel_arg_list *args) {
    bool is_shader = language_is_shader(scope->k->source.language);
    if (!is_shader || arg.by_pointer ||
        (arg.kind != HEADER_ARG_STRUCT && arg.kind != HEADER_ARG_ZEROS))
        ARENA_PUSH(scope->pool, args, arg);
    for (size_t i = 0; is_shader && !arg.by_pointer && i < arg.member_count; i++)
        add_arg(scope, arg.members[i], args);
}

static bool read_args(header_scope *scope, const node *value, kernel_stage *stage, tl_error *err) {
    bool is_python = scope->k->source.language == LANGUAGE_PYTHON;
    const char *where = value ? value->where : stage->where;
    if (!value && !is_python)
        return error_set(err, "%s: the header has no 'args'", where);
    string_list words = {0};
    bool ok = value ? node_words(scope->pool, value, "args", &words, err)
                    : header_python_args(scope, stage, &words, err);
    if (LANGUAGES[scope->k->source.language].returns_outputs)
        add_unseen_args(scope->k, stage, &words);
    kernel_arg_list args = {0};
    for (size_t i = 0; ok && i < words.count && args.count <= MAX_KERNEL_ARGS; i++) {
        kernel_arg arg;
        if ((ok = header_read_arg(scope, words.items[i], where, &arg, err)))
            add_arg(scope, arg, &args);
    }
    if (args.count > MAX_KERNEL_ARGS)
        ok = error_set(err, "%s: more than the limit of %d arguments", where, MAX_KERNEL_ARGS);
    stage->args = args.items;
    stage->arg_count = args.count;
    free(words.items);
    return ok;
}

static bool read_sizes(header_scope *scope, const node *value, const char *what, size_t most,
                       const expr **sizes, tl_error *err) {
    if (!value)
        return true;
    string_list words = {0};
    bool ok = node_words(scope->pool, value, what, &words, err);
    if (ok && (words.count < 1 || words.count > most))
        ok = error_set(err, "%s: %s takes %s, not %zu", value->where, what,
                       most == 1 ? "one expression" : "one to three expressions", words.count);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = (sizes[i] = header_expr(scope, words.items[i], value->where, err)) != NULL;
    free(words.items);
    return ok;
}

/* Template arguments may be the header's expressions, or anything else that C++ takes. */
static bool read_entry(header_scope *scope, const node *value, kernel_stage *stage, tl_error *err) {
    if (!value)
        return true;
    if (!(stage->entry = node_text(value, "entry", err)))
        return false;
    const char *open = strchr(value->text, '<');
    if (!open || !string_ends_with(open, ">"))
        return true;
    string_list words = {0};
    stage->entry = string_trim(scope->pool, value->text, (size_t)(open - value->text));
    string_split(scope->pool, arena_copy(scope->pool, open + 1, strlen(open) - 2), ',', &words);
    stage->template_count = words.count;
    stage->template_words = arena_alloc(scope->pool, words.count, sizeof(const char *));
    stage->template_values = arena_alloc(scope->pool, words.count, sizeof(const expr *));
    for (size_t i = 0; i < words.count; i++) {
        tl_error not_ours;
        const char *word = stage->template_words[i] = words.items[i];
        if (!string_equal(word, "true") && !string_equal(word, "false"))
            stage->template_values[i] = header_expr(scope, word, value->where, &not_ours);
    }
    free(words.items);
    return true;
}

static bool check_stage(language source, const kernel_stage *stage, tl_error *err) {
    bool has_dynamic_shared = LANGUAGES[source].has_dynamic_shared;
    if (language_is_host(source) && (stage->grid[0] || stage->local[0]))
        return error_set(err, "%s: a host function takes no 'groups', 'global' or 'local'",
                         stage->where);
    if (!language_is_host(source) && !stage->grid[0])
        return error_set(err, "%s: the header needs 'groups' or 'global'%s", stage->where,
                         has_dynamic_shared
                             ? ", or 'host: true' for a function that launches its own kernels"
                             : "");
    for (size_t i = 0; source == LANGUAGE_FUTHARK && i < stage->arg_count - stage->unseen_args; i++)
        if (stage->args[i].kind != HEADER_ARG_BUFFER && stage->args[i].kind != HEADER_ARG_SCALAR)
            return error_set(err,
                             "%s: argument %zu is neither a tensor nor a number, which is all that "
                             "Futhark takes",
                             stage->where, i + 1);
    if (LANGUAGES[source].needs_local && !stage->local[0])
        return error_set(err, "%s: the header needs 'local', the threads of a group", stage->where);
    if (stage->shared && !has_dynamic_shared)
        return error_set(err, "%s: 'shared' is for CUDA and HIP%s", stage->shared->where,
                         LANGUAGES[source].has_shared_args ? "; pass shared(bytes) in args" : "");
    return true;
}

/* A stage takes what it does not say from the header around it. */
static const node *inherit(const node *own, const node *header, const char *key) {
    return node_get(own, key) ? node_get(own, key) : node_get(header, key);
}

static bool read_stage(header_scope *scope, const node *own, const node *header, tl_error *err) {
    kernel_stage *stage = &scope->k->stages[scope->k->stage_count++];
    const node *sized = node_get(own, "groups") || node_get(own, "global") ? own : header;
    const node *groups = node_get(sized, "groups"), *global = node_get(sized, "global");
    *stage = (kernel_stage){.where = own->where, .counts_threads = global != NULL};
    if (groups && global)
        return error_set(err, "%s: give 'groups' or 'global', not both", global->where);
    return read_entry(scope, inherit(own, header, "entry"), stage, err) &&
           header_find_host_entry(scope, stage, err) &&
           read_args(scope, inherit(own, header, "args"), stage, err) &&
           read_sizes(scope, global ? global : groups, global ? "global" : "groups", 3, stage->grid,
                      err) &&
           read_sizes(scope, inherit(own, header, "local"), "local", 3, stage->local, err) &&
           read_sizes(scope, inherit(own, header, "shared"), "shared", 1, &stage->shared, err) &&
           check_stage(scope->k->source.language, stage, err);
}

bool header_read_stages(header_scope *scope, const node *header, tl_error *err) {
    const node *list = node_get(header, "launch");
    if (!list)
        return read_stage(scope, header, header, err) && header_check_outputs(scope, err);
    if (LANGUAGES[scope->k->source.language].returns_outputs)
        return error_set(err, "%s: a %s kernel is one function, so it has no 'launch'", list->where,
                         scope->k->source.language == LANGUAGE_PYTHON ? "Python" : "Futhark");
    if (node_length(list) < 1 || node_length(list) > MAX_STAGES)
        return error_set(err, "%s: launch takes 1 to %d stages", list->where, MAX_STAGES);
    for (size_t i = 0; i < node_length(list); i++) {
        const node *own = node_at(list, i);
        if (!node_expect_map(own, "a stage of launch", err) ||
            !node_expect_keys(own, STAGE_KEYS, COUNT_OF(STAGE_KEYS), err) ||
            !read_stage(scope, own, header, err))
            return false;
    }
    return header_check_outputs(scope, err);
}
