#include "harness/draft/python_starter.h"

#include "base/embedded.h"
#include "harness/load/kernel_load.h"
#include "source/lexer.h"

#include <stdlib.h>
#include <string.h>

/* Each is written if the code has its name. */
static const struct {
    const char *name, *line;
} IMPORTS[] = {{"contextlib", "import contextlib"},
               {"functools", "import functools"},
               {"importlib", "import importlib"},
               {"math", "import math"},
               {"warnings", "import warnings"},
               {"Callable", "from collections.abc import Callable"},
               {"Iterator", "from collections.abc import Iterator"},
               {"Any", "from typing import Any"},
               {"torch", "import torch"},
               {"triton", "import triton"},
               {"tl", "import triton.language as tl"},
               {"Tensor", "from torch import Tensor"},
               {"functional", "from torch.nn import functional"}};

static const char FULL_PRECISION[] =
    "\n# By default PyTorch takes shortcuts that a header would have to declare as `precision`.\n"
    "torch.backends.cudnn.allow_tf32 = False\n"
    "torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False\n";

typedef struct {
    arena pool;
    const op_spec *op;
    unsigned dtypes;
    text keys, code; /* the former are lines of the header, beyond op and dtype */
} recipe;

static bool mentions(const char *code, const char *name) {
    for (const char *at = code; (at = strstr(at, name)); at++)
        if ((at == code || !name_length(at - 1)) && name_length(at) == strlen(name))
            return true;
    return false;
}

/* Two empty lines stand between the definitions of a formatted file. */
static string_list definitions_of(arena *pool, const char *code) {
    string_list all = {0};
    for (const char *at = code; *at; at += strspn(at, "\n")) {
        const char *end = strstr(at, "\n\n\n");
        end = end ? end : at + strlen(at);
        ARENA_PUSH(pool, &all, string_trim(pool, at, (size_t)(end - at)));
        at = end;
    }
    return all;
}

static const char *name_defined(arena *pool, const char *definition) {
    const char *line =
        string_starts_with(definition, "def ") ? definition : strstr(definition, "\ndef ");
    const char *name = line ? strchr(line, ' ') + 1 : definition;
    return arena_copy(pool, name, name_length(name));
}

/* The entry and the helpers before it that it needs, without the baselines' own decorator. */
static void take_function(recipe *r, const char *file, const char *entry) {
    static const char DECORATOR[] = "@where_available\n";
    string_list all = definitions_of(&r->pool, file);
    const char *taken = "";
    for (size_t i = all.count; i-- > 1;) {
        const char *one = all.items[i], *name = name_defined(&r->pool, one);
        one += string_starts_with(one, DECORATOR) ? strlen(DECORATOR) : 0;
        if (string_equal(name, entry) || (*name == '_' && mentions(taken, name)))
            taken = arena_format(&r->pool, "\n\n%s\n%s", one, taken);
    }
    text_append(&r->code, taken);
}

static void copy_key(recipe *r, const node *header, const char *key) {
    const node *value = node_get(header, key);
    if (!value)
        return;
    text_printf(&r->keys, "# %s: %s", key,
                value->kind == NODE_SCALAR ? value->text
                : value->kind == NODE_MAP  ? "{"
                                           : "[");
    for (size_t i = 0; value->kind != NODE_SCALAR && i < value->count; i++)
        text_printf(&r->keys, "%s%s%s%s", i ? ", " : "",
                    value->kind == NODE_MAP ? value->keys[i]->text : "",
                    value->kind == NODE_MAP ? ": " : "", value->items[i]->text);
    text_append(&r->keys, value->kind == NODE_SCALAR ? "\n"
                          : value->kind == NODE_MAP  ? "}\n"
                                                     : "]\n");
}

static bool find_baseline(recipe *r) {
    static const char *const KEYS[] = {"entry",     "args",    "types",      "require",
                                       "precision", "returns", "accumulate", "backend"};
    kernel_list all = {0};
    const kernel *found = NULL;
    tl_error means_none;
    if (!r->op->own)
        kernels_load_baselines(&(kernel_loader){.pool = &r->pool}, r->op, &all, &means_none);
    FOR_EACH (k, all)
        if (!found && k->source.language == LANGUAGE_PYTHON && !(r->dtypes & ~k->dtypes))
            found = k;
    free(all.items);
    if (!found)
        return false;
    text_append(&r->code, FULL_PRECISION);
    take_function(r, found->source.text, found->stages[0].entry);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        copy_key(r, found->header, KEYS[i]);
    return true;
}

static bool find_in_triton(recipe *r) {
    const unsigned floats = 1U << DTYPE_F32 | 1U << DTYPE_F16 | 1U << DTYPE_BF16;
    const char *opening = arena_format(&r->pool, "\n== %s\n", r->op->name);
    const char *start = strstr(embedded_find("harness/draft/triton_starters.txt")->data, opening);
    if (!start || r->op->own || r->dtypes & ~floats)
        return false;
    start += strlen(opening);
    const char *end = strstr(start, "\n== ");
    text_printf(&r->code, "\n\n%s\n",
                string_trim(&r->pool, start, end ? (size_t)(end - start) : strlen(start)));
    return true;
}

static void write_empty(recipe *r, bool in_triton) {
    const op_spec *op = r->op;
    const char *output = op->tensors[op->output_order[0]].def->name;
    text names = {0};
    for (int i = 0; i < op->tensor_count + op->param_count; i++) {
        bool is_tensor = i < op->tensor_count;
        if (is_tensor ? op->tensors[i].def->extra : !(op->sizes & PARAM_BIT(i - op->tensor_count)))
            continue;
        text_separate(&names, ", ");
        text_append(&names, is_tensor ? op->tensors[i].def->name
                                      : op_variable_name(op, i - op->tensor_count));
    }
    const char *listed = text_finish(&names, &r->pool);
    if (in_triton)
        text_printf(
            &r->code,
            "\n\n@triton.jit\ndef %s_kernel(%s, BLOCK: tl.constexpr):\n"
            "    pass  # To be written. There is a program for each BLOCK elements of %s.\n"
            "\n\ndef %s(%s):\n    %s_kernel[(triton.cdiv(%s.numel(), 1024),)](%s, BLOCK=1024)\n",
            op->name, listed, output, op->name, listed, op->name, output, listed);
    else
        text_printf(&r->code,
                    "\n\ndef %s(%s):\n    pass  # To be written, with torch. It fills %s.\n",
                    op->name, listed, output);
}

bool python_starter_write(const op_spec *op, unsigned dtypes, bool in_triton, text *out) {
    recipe r = {.op = op, .dtypes = dtypes};
    bool found = in_triton ? find_in_triton(&r) : find_baseline(&r);
    if (!found)
        write_empty(&r, in_triton);
    text types = {0};
    dtypes_format(dtypes, &types);
    text_printf(out,
                dtypes & (dtypes - 1) ? "# tlbench\n# op: %s\n# dtype: [%s]\n%s"
                                      : "# tlbench\n# op: %s\n# dtype: %s\n%s",
                op->name, text_finish(&types, &r.pool), text_finish(&r.keys, &r.pool));
    const char *code = text_finish(&r.code, &r.pool);
    for (size_t i = 0; i < COUNT_OF(IMPORTS); i++)
        if (mentions(code, IMPORTS[i].name))
            text_printf(out, "%s\n", IMPORTS[i].line);
    text_append(out, code);
    arena_free(&r.pool);
    return found;
}
