#include "backends/sim/languages/clang_ir.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE_PREFIX "sim_variable_"

static const char *after_quotes(const char *open) {
    const char *close = strchr(open + 1, '"');
    return close ? close + 1 : open + strlen(open);
}

size_t ir_name_length(const char *at) {
    const char *end = at;
    if (*at == '"')
        return (size_t)(after_quotes(at) - at);
    while (isalnum((unsigned char)*end) || (*end && strchr("_.$-", *end)))
        end++;
    return (size_t)(end - at);
}

const char *ir_seek(const char *at, char mark) {
    while (*at && *at != mark)
        at = *at == '"' ? after_quotes(at) : at + 1;
    return *at ? at : NULL;
}

/* The first comma or closing bracket that is not within brackets of its own, or the end. */
static const char *end_of_piece(const char *at) {
    for (int depth = 0; *at; at = *at == '"' ? after_quotes(at) : at + 1) {
        if (!depth && strchr(",)]}>", *at))
            break;
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL);
    }
    return at;
}

const char *ir_inside(arena *pool, const char *open) {
    const char *start = open + (*open != '\0'), *end = end_of_piece(start);
    while (*end == ',')
        end = end_of_piece(end + 1);
    return arena_copy(pool, start, (size_t)(end - start));
}

string_list ir_split(arena *pool, const char *list) {
    string_list pieces = {0};
    for (list += strspn(list, " "); *list;) {
        const char *end = end_of_piece(list);
        ARENA_PUSH(pool, &pieces, string_trim(pool, list, (size_t)(end - list)));
        list = *end == ',' ? end + 1 : "";
    }
    return pieces;
}

/* Reading */

ir_symbol *ir_find(const ir_module *module, const char *name, size_t length) {
    size_t at = numbering_find(&module->symbol_names, name, length);
    return at < module->symbols.count ? module->symbols.items[at] : NULL;
}

static ir_symbol *add_symbol(ir_module *module, const char *line, bool is_builtin) {
    const char *mark = ir_seek(line, '@'), *name = mark ? mark + 1 : "";
    size_t length = ir_name_length(name);
    ir_symbol *symbol = arena_alloc(&module->pool, 1, sizeof(ir_symbol));
    *symbol =
        (ir_symbol){arena_copy(&module->pool, name, length), line, .is_function = *line != '@',
                    .is_defined = !string_starts_with(line, "declare") &&
                                  !string_starts_with(name + length, " = external "),
                    .is_builtin = is_builtin};
    size_t at = numbering_add(&module->symbol_names, name, length);
    if (at == module->symbols.count)
        ARENA_PUSH(&module->pool, &module->symbols, symbol);
    else if (!module->symbols.items[at]->is_defined)
        module->symbols.items[at] = symbol;
    return symbol;
}

static void add_metadata(ir_module *module, const char *line, size_t most_nodes) {
    char *rest = NULL;
    size_t number = strtoul(line + 1, &rest, 10);
    if (number > most_nodes)
        return;
    while (module->metadata.count <= number)
        ARENA_PUSH(&module->pool, &module->metadata, NULL);
    module->metadata.items[number] = rest + strspn(rest, " =");
}

static bool is_setting(const char *line) {
    return string_starts_with(line, "target ") || string_starts_with(line, "!llvm.dbg.cu ") ||
           string_starts_with(line, "!llvm.module.flags ");
}

void ir_read(ir_module *module, const char *code, bool is_builtin) {
    ir_symbol *function = NULL;
    size_t length = strlen(code);
    for (char *rest = arena_string(&module->pool, code); rest;) {
        const char *line = strsep(&rest, "\n");
        if (function && *line == '}')
            function = NULL;
        else if (function)
            ARENA_PUSH(&module->pool, &function->body, line);
        else if (string_starts_with(line, "define "))
            function = add_symbol(module, line, is_builtin);
        else if (*line == '@' || string_starts_with(line, "declare "))
            add_symbol(module, line, is_builtin);
        else if (*line == '%' && numbering_add(&module->type_names, line + 1,
                                               ir_name_length(line + 1)) == module->types.count)
            ARENA_PUSH(&module->pool, &module->types, line);
        else if (!is_builtin && *line == '!' && isdigit((unsigned char)line[1]))
            add_metadata(module, line, length);
        else if (!is_builtin && is_setting(line))
            ARENA_PUSH(&module->pool, &module->settings, line);
        else if (string_starts_with(line, IR_REMARK))
            module->remark = line + strlen(IR_REMARK);
    }
}

void ir_free(ir_module *module) {
    numbering_free(&module->type_names);
    numbering_free(&module->symbol_names);
    arena_free(&module->pool);
    *module = (ir_module){0};
}

static void use_those_named(ir_module *module, const char *line) {
    while ((line = ir_seek(line, '@'))) {
        line++;
        ir_use(module, ir_find(module, line, ir_name_length(line)));
    }
}

void ir_use(ir_module *module, ir_symbol *symbol) {
    if (!symbol || symbol->is_used)
        return;
    symbol->is_used = true;
    use_those_named(module, symbol->head);
    FOR_EACH (line, symbol->body)
        use_those_named(module, line);
}

/* Plain lines */

const char *ir_variable_name(ir_module *module, const ir_symbol *variable) {
    size_t at = numbering_find(&module->symbol_names, variable->name, strlen(variable->name));
    return arena_format(&module->pool, VARIABLE_PREFIX "%zu", at);
}

const ir_symbol *ir_variable_named(const ir_module *module, const char *name) {
    const char *prefix = strstr(name, VARIABLE_PREFIX);
    size_t at = prefix ? strtoul(prefix + strlen(VARIABLE_PREFIX), NULL, 10) : SIZE_MAX;
    return at < module->symbols.count ? module->symbols.items[at] : NULL;
}

/* With `noalias`, values would be carried across barriers. With `noundef`, a path on which a
 * variable is unset would count as never taken. */
static bool is_dropped(const char *word, size_t length) {
    static const char WORDS[] =
        " noalias noundef nonnull dereferenceable dereferenceable_or_null nocapture captures"
        " readonly readnone writeonly writable returned initializes range nofpclass"
        " dead_on_unwind dead_on_return tail syncscope spir_kernel spir_func ptx_kernel fastcc"
        " internal private linkonce_odr weak_odr weak available_externally dso_local hidden"
        " protected unnamed_addr local_unnamed_addr comdat ";
    const char *end = WORDS + sizeof(WORDS);
    for (const char *hit = WORDS; (hit = memmem(hit, (size_t)(end - hit), word, length)); hit++)
        if (hit[-1] == ' ' && hit[length] == ' ')
            return word[length] != ':';
    return false;
}

/* Takes back the spaces before what is dropped, and the comma if nothing will follow it. */
static void retract(text *out, bool with_comma) {
    while (out->length &&
           (out->data[out->length - 1] == ' ' || (with_comma && out->data[out->length - 1] == ',')))
        out->data[--out->length] = '\0';
}

/* Copies or drops what starts at `at`, and gives its end. */
static const char *take_plain(ir_module *module, const char *at, text *out) {
    const char *end = at + 1;
    if (*at == '!' || *at == '#') {
        retract(out, *at == '!');
        return end + ir_name_length(end);
    }
    if (*at == '%' || *at == '@')
        end += ir_name_length(end);
    else if (ir_name_length(at))
        end = at + ir_name_length(at);
    const ir_symbol *symbol = *at == '@' ? ir_find(module, at + 1, (size_t)(end - at - 1)) : NULL;
    if (symbol && !symbol->is_function) {
        text_printf(out, "@%s", ir_variable_name(module, symbol));
    } else if (islower((unsigned char)*at) && end - at > 3 && is_dropped(at, (size_t)(end - at))) {
        retract(out, string_starts_with(at, "comdat"));
        end += *end == '(' ? strnlen(end, strlen(ir_inside(&module->pool, end)) + 2) : 0;
    } else if (*at != ' ' || out->length) {
        text_append_bytes(out, at, (size_t)(end - at));
    }
    return end;
}

const char *ir_plain(ir_module *module, const char *line) {
    text out = {0};
    for (const char *end = line + strlen(line); line < end && *line != ';';)
        line = take_plain(module, line, &out);
    retract(&out, false);
    return text_finish(&out, &module->pool);
}

/* Metadata */

long ir_attachment(const char *line, const char *name) {
    size_t length = strlen(name);
    while ((line = ir_seek(line, '!')))
        if (string_starts_with(++line, name) && string_starts_with(line + length, " !"))
            return strtol(line + length + 2, NULL, 10);
    return -1;
}

static const char *node_text(const ir_module *module, long node) {
    bool exists = node >= 0 && (size_t)node < module->metadata.count;
    return exists && module->metadata.items[node] ? module->metadata.items[node] : "";
}

string_list ir_tuple(ir_module *module, long node) {
    const char *open = strchr(node_text(module, node), '{');
    string_list items = ir_split(&module->pool, open ? ir_inside(&module->pool, open) : "");
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i], *space = strrchr(item, ' ');
        if (string_starts_with(item, "!\""))
            items.items[i] = arena_copy(&module->pool, item + 2, strcspn(item + 2, "\""));
        else if (space)
            items.items[i] = space + 1;
    }
    return items;
}

const char *ir_file_of(ir_module *module, const ir_symbol *function) {
    long node = function->is_builtin ? -1 : ir_attachment(function->head, "dbg");
    const char *field = strstr(node_text(module, node), " file: !");
    node = field ? strtol(field + strlen(" file: !"), NULL, 10) : -1;
    const char *name = strchr(node_text(module, node), '"');
    return name ? arena_copy(&module->pool, name + 1, strcspn(name + 1, "\"")) : "";
}
