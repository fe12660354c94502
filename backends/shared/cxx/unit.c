/* The text that a compiler is given for a source. */
#include "backends/shared/cxx/cxx.h"
#include "source/lexer.h"

/* A header's macros often have names such as T or N, which the toolkit's templates use too. So the
 * toolkit headers that the source starts with are read once before the macros exist. */
static void hoist_includes(arena *pool, const kernel_source *source, text *unit) {
    static const char *const TOOLKIT[] = {"<cuda", "<mma.h>", "<cooperative_groups",
                                          "<cub/", "<hip/",   NULL};
    for (size_t i = 0; i < source->macro_count; i++)
        if (source->macros[i].name[0] == '_')
            return; /* it may be meant for those headers */
    for (lexer in = lexer_open(source->text); source->macro_count;) {
        lexeme first = lexer_next(&in);
        if (first.kind == TOKEN_LINE_END)
            continue;
        if (!lexeme_is(first, "#"))
            return;
        bool angled = false, includes = lexer_accept(&in, "include");
        const char *name = includes ? lexer_file_name(&in, pool, &angled) : NULL;
        if (includes ? !name || !angled
                     : !lexer_accept(&in, "pragma") || !lexer_accept(&in, "once"))
            return;
        const char *line = name ? arena_format(pool, "#include <%s>\n", name) : "";
        if (string_contains_any(line, TOOLKIT))
            text_append(unit, line);
        lexer_skip_line(&in);
    }
}

const char *cxx_assemble_unit(arena *pool, const char *prelude, const kernel_source *source,
                              const char *tail) {
    text unit = {0};
    text_append(&unit, prelude);
    source_append_line_mark(&unit, source->path);
    hoist_includes(pool, source, &unit);
    source_append_unit(&unit, source);
    text_append(&unit, tail);
    return text_finish(&unit, pool);
}

bool cxx_has_host_code(const kernel_source *source) {
    static const char *const HOST_CODE[] = {"<<<", "int main(", "hipLaunchKernelGGL", NULL};
    arena pool = {0};
    bool found = string_contains_any(code_without_comments(&pool, source->text), HOST_CODE);
    arena_free(&pool);
    return found;
}
