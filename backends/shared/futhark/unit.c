/* Writing the C source of a program and its adapter. The adapter comes first, so that its macros
 * apply to the program. */
#include "backends/shared/futhark/parts.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/embedded.h"
#include "base/json.h"

static void append_embedded(arena *pool, text *out, const char *name) {
    const char *path = arena_format(pool, "backends/shared/futhark/adapter/%s", name);
    source_append_line_mark(out, path);
    text_append(out, embedded_find(path)->data);
}

static void append_literal(text *out, const char *string) {
    json_t *literal = json_text(string);
    json_append(out, literal, JSON_ENCODE_ANY);
    json_decref(literal);
}

/* Macros such as default_tile_size are Futhark's tuning parameters. */
static void append_settings(text *out, const kernel_source *source,
                            const string_list *include_options) {
    source_append_line_mark(out, "<header>");
    text_append(out, "typedef struct { const char *name; size_t value; } adapter_size;\n"
                     "static const adapter_size ADAPTER_SIZES[] = {");
    for (const source_macro *m = source->macros; m < source->macros + source->macro_count; m++)
        if (string_starts_with(m->name, "default_"))
            text_printf(out, "{\"%s\", %s}, ", m->name, m->value);
    text_append(out, "{NULL}};\nstatic const char *const ADAPTER_INCLUDE_OPTIONS[] = {");
    for (size_t i = 0; i < include_options->count; i++) {
        append_literal(out, include_options->items[i]);
        text_append(out, ", ");
    }
    text_append(out, "NULL};\n");
}

/* Defines the list adapter_KINDs. */
static void append_arrays(text *out, const char *kind, const futhark_port *ports, size_t count) {
    text list = {0};
    for (size_t i = 0; i < count; i++) {
        const futhark_port *port = &ports[i];
        if (!port->rank) {
            text_append(&list, "NULL, ");
            continue;
        }
        text_printf(&list, "&adapter_%s_%zu, ", kind, i);
        text_printf(out, "ADAPTER_ARRAY(adapter_%s_%zu, %s, %s, %s, %s, %s", kind, i, port->c_type,
                    port->new_raw, port->values_raw, port->shape, port->free);
        for (int d = 0; d < port->rank; d++)
            text_printf(out, ", dims[%d]", d);
        text_append(out, ")\n");
    }
    text_printf(out, "static const adapter_array *const adapter_%ss[] = {%sNULL};\n", kind,
                text_string(&list));
    text_free(&list);
}

static void append_entry(text *out, const futhark_entry *entry) {
    source_append_line_mark(out, "<adapter>");
    append_arrays(out, "param", entry->params.items, entry->params.count);
    append_arrays(out, "result", entry->results.items, entry->results.count);
    text_printf(out,
                "static int adapter_enter(adapter_value *results, const adapter_value *params) {\n"
                "    return %s(adapter_context",
                entry->function);
    for (size_t i = 0; i < entry->results.count; i++) {
        const futhark_port *port = &entry->results.items[i];
        if (port->rank)
            text_printf(out, ", (%s*)&results[%zu].array", port->c_type, i);
        else
            text_printf(out, ", &results[%zu].as_%s", i, port->type);
    }
    for (size_t i = 0; i < entry->params.count; i++) {
        const futhark_port *port = &entry->params.items[i];
        text_printf(out, ", params[%zu].%s%s", i, port->rank ? "array" : "as_",
                    port->rank ? "" : port->type);
    }
    text_append(out, ");\n}\nADAPTER_EXPORT(adapter_params, adapter_results, adapter_enter)\n");
}

char *futhark_write_unit(arena *pool, const char *target, const futhark_output *program,
                         const futhark_entry *entry, const kernel_source *source,
                         const string_list *include_options) {
    text out = {0};
    source_append_line_mark(&out, "<futhark.h>");
    text_printf(&out, "#define _GNU_SOURCE\n#include <stdlib.h>\n#include <string.h>\n%s\n",
                program->header);
    append_embedded(pool, &out, "adapter.h");
    append_settings(&out, source, include_options);
    append_embedded(pool, &out, arena_format(pool, "%s.inc", target));
    append_embedded(pool, &out, "common.inc");
    append_entry(&out, entry);
    source_append_line_mark(&out, "<futhark.c>");
    text_printf(&out, "%s\n", program->code);
    append_embedded(pool, &out, "reset.inc");
    return text_finish(&out, pool);
}
