#include "backends/webgpu/wgsl_entry.h"

#include <string.h>

typedef struct {
    const wgsl_entry_request *request;
    const wgsl_outline *outline;
    arena pool;
    text *out;
} writer;

/* Reading declarations, each as `NAME : TYPE` */

/* The type that `type` is, or is an array of, behind any aliases. */
static const token *element_type(const writer *w, const token *type) {
    while (token_is(type, "array"))
        type += 2;
    const token *alias = wgsl_outline_find(w->outline, "alias", type->text);
    return alias ? element_type(w, alias + 2) : type;
}

/* The { of the struct that a declaration's elements are, or NULL. */
static const token *members_of(const writer *w, const token *declared) {
    const token *name =
        wgsl_outline_find(w->outline, "struct", element_type(w, declared + 2)->text);
    return name ? name + 1 : NULL;
}

/* The declaration after `at` within the same brackets, or NULL. */
static const token *next_declaration(const token *at) {
    at = tokens_seek(token_is(at + 1, ":") ? at + 2 : at + 1, ":");
    return token_is(at, ":") ? at - 1 : NULL;
}

/* What holds the thread's index among the declarations after the bracket `open`, or NULL. */
static const char *find_thread_index(writer *w, const token *open) {
    const token *from = open;
    for (const token *name = next_declaration(open); name; name = next_declaration(name)) {
        for (; from < name; from++)
            if (token_is(from, "builtin") && token_is(from + 2, "local_invocation_index"))
                return name->text;
        const token *members = members_of(w, name);
        const char *member = members ? find_thread_index(w, members) : NULL;
        if (member)
            return arena_format(&w->pool, "%s.%s", name->text, member);
    }
    return NULL;
}

/* Zeroing. The SPIR-V has the sizes, and only the source tells what is atomic. */

static const spirv_id *operand(const writer *w, const spirv_id *of, uint32_t index) {
    return spirv_operand(w->request->module, of->definition, index);
}

static const char *spell_type(writer *w, const spirv_id *type) {
    spirv_instruction at = type->definition;
    const spirv_id *item = operand(w, type, 2);
    switch (spirv_op(at)) {
    case SpvOpTypeInt: return arena_format(&w->pool, "%c%u", at[3] ? 'i' : 'u', at[2]);
    case SpvOpTypeFloat: return arena_format(&w->pool, "f%u", at[2]);
    case SpvOpTypeVector: return arena_format(&w->pool, "vec%u<%s>", at[3], spell_type(w, item));
    case SpvOpTypeMatrix:
        return arena_format(&w->pool, "mat%ux%u<%s>", at[3], item->definition[3],
                            spell_type(w, operand(w, item, 2)));
    default: return "bool";
    }
}

static uint32_t count_elements(const writer *w, const spirv_id *type) {
    return spirv_op(type->definition) != SpvOpTypeArray
               ? 1
               : (uint32_t)operand(w, type, 3)->value * count_elements(w, operand(w, type, 2));
}

/* `path` leads to `count` values of the type, as the loop's counter goes up to that. */
static void write_zeroing(writer *w, const token *declared, const spirv_id *type, const char *path,
                          uint32_t count) {
    uint32_t outer = count;
    for (; spirv_op(type->definition) == SpvOpTypeArray; type = operand(w, type, 2)) {
        path = arena_format(&w->pool, "%s[tlbench_i / %uu %% %uu]", path,
                            outer * count_elements(w, operand(w, type, 2)),
                            (uint32_t)operand(w, type, 3)->value);
        count *= (uint32_t)operand(w, type, 3)->value;
    }
    const token *member = members_of(w, declared);
    if (member) {
        for (uint32_t i = 2; (member = next_declaration(member)); i++)
            write_zeroing(w, member, operand(w, type, i),
                          arena_format(&w->pool, "%s.%s", path, member->text), count);
        return;
    }
    text_printf(w->out,
                "    for (var tlbench_i = tlbench_thread; tlbench_i < %uu; tlbench_i += %uu) {\n",
                count, w->request->threads);
    text_printf(w->out,
                token_is(element_type(w, declared + 2), "atomic")
                    ? "        atomicStore(&%s, %s());\n    }\n"
                    : "        %s = %s();\n    }\n",
                path, spell_type(w, type));
}

/* In a function of its own, where no parameter of the entry hides a variable. */
static void write_zeroing_function(writer *w) {
    const spirv_module *module = w->request->module;
    bool has_any = false;
    text_append(w->out, "fn tlbench_zero(tlbench_thread: u32) {\n");
    for (const spirv_id *id = module->ids; id < module->ids + module->bound; id++) {
        const token *declared = spirv_op(id->definition) == SpvOpVariable &&
                                        spirv_word(id->definition, 3) == SpvStorageClassWorkgroup
                                    ? wgsl_outline_find(w->outline, ">", id->name)
                                    : NULL;
        if (declared)
            write_zeroing(w, declared, operand(w, operand(w, id, 1), 3), id->name, 1);
        has_any |= declared != NULL;
    }
    text_append(w->out, has_any ? "    workgroupBarrier();\n}\n" : "}\n");
}

/* The entry */

static void write_watch_function(const writer *w) {
    text_printf(w->out,
                "@group(0) @binding(%u) var<storage, read_write> tlbench_watched: array<u32, 2>;\n"
                "fn tlbench_watch() {\n"
                "    let trips = tlbench_watched[0];\n"
                "    var count = 0u;\n"
                "    while count < trips { count++; }\n"
                "    if count != trips { tlbench_watched[1] = count + 1; }\n"
                "}\n",
                w->request->watch_binding);
}

static void write_without_attributes(const writer *w, const token *close) {
    const char *done = w->request->shader->source.code;
    for (const token *at = w->outline->entry_start; at < close; at++) {
        if (!token_is(at, "@"))
            continue;
        text_append_bytes(w->out, done, (size_t)(at->start - done));
        done = wgsl_attribute_end(at)->start;
    }
    text_append(w->out, done);
}

void wgsl_entry_write(const wgsl_entry_request *request, text *out) {
    writer w = {request, &request->shader->outline, .out = out};
    const token *start = w.outline->entry_start, *name = w.outline->entry_name;
    const token *open = name + 1, *close = tokens_seek(open + 1, ")");
    const char *thread = find_thread_index(&w, open);
    write_without_attributes(&w, close);
    write_zeroing_function(&w);
    if (request->is_watched)
        write_watch_function(&w);
    text_printf(out, "%.*s " WGSL_OUTER_ENTRY "(%s%.*s {\n", (int)(name->start - start->start),
                start->start,
                thread ? "" : "@builtin(local_invocation_index) tlbench_thread: u32, ",
                (int)(close->end - open->end), open->end);
    text_printf(out, "    tlbench_zero(%s);\n    %s(", thread ? thread : "tlbench_thread",
                name->text);
    for (const token *at = next_declaration(open); at; at = next_declaration(at))
        text_printf(out, "%s, ", at->text);
    text_append(out, request->is_watched ? ");\n    tlbench_watch();\n}\n" : ");\n}\n");
    arena_free(&w.pool);
}
