#include "source/dialect/tokens.h"

#include "base/text_file.h"
#include "source/includes.h"

/* A checkout's own copy of a built-in kernel takes its includes from the checkout. */
static bool is_built_in(const kernel_source *source, arena *pool) {
    tl_error ignored;
    if (!embedded_find(source->path))
        return false;
    const char *on_disk = text_file_read(pool, source->path, &ignored);
    return !on_disk || !string_equal(on_disk, source->text);
}

bool tokens_read(const kernel_source *source, arena *pool, token_list *tokens, tl_error *err) {
    text macros = {0};
    for (size_t i = 0; i < source->macro_count; i++)
        text_printf(&macros, "#define %s %s\n", source->macros[i].name, source->macros[i].value);
    source_file header = {"<header>", text_finish(&macros, pool), 0};
    source_file file = {source->path, source->text, 1};
    include_rules rules = {source->include_folders, source->include_count,
                           .embedded = is_built_in(source, pool)};
    tokens_add_file(pool, &header, tokens);
    includes_follow(&rules, pool, &file, tokens);
    tokens_finish(&file, tokens);
    for (const token *at = tokens->items; at->kind != TOKEN_END; at++)
        if (at->kind == TOKEN_FAULT)
            return token_error(at, err, "%s", at->text);
    return tokens_measure_depths(tokens, err);
}
