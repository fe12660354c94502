/* What cubins, PTX and ptxas's log tell about kernels. */
#include "backends/cuda/cuda.h"
#include "source/lexer.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* Cubins. A section .nv.info.KERNEL is a run of attributes: a format byte, a code byte and 16 bits
 * that hold the value or, in the sized format, the size of the words that follow. */

enum {
    SYMBOL_IS_KERNEL = 0x10, /* in st_other */
    FORMAT_SIZED = 4,
    CODE_MAX_THREADS = 0x05,
    CODE_REQUIRED_THREADS = 0x10,
    CODE_PARAM = 0x17,
    CODE_REGISTERS = 0x2f,
    CODE_LARGE_PARAM = 0x45,
};

typedef struct {
    int code;
    uint32_t words[3];
} attribute;

static bool next_attribute(byte_span *rest, attribute *out) {
    if (rest->size < 4)
        return false;
    size_t size = rest->data[0] == FORMAT_SIZED ? rest->data[2] + 256U * rest->data[3] : 0;
    if (size > rest->size - 4)
        return false;
    *out = (attribute){.code = rest->data[1]};
    memcpy(out->words, rest->data + 4, MIN(size, sizeof(out->words)));
    *rest = (byte_span){rest->data + 4 + size, rest->size - 4 - size};
    return true;
}

static void read_attributes(byte_span rest, function_info *info) {
    info->param_count = 0;
    for (attribute next; next_attribute(&rest, &next);) {
        if (next.code == CODE_PARAM || next.code == CODE_LARGE_PARAM) {
            int position = (int)(next.words[1] & 0xffff);
            size_t size = next.code == CODE_PARAM ? next.words[2] >> 18 : next.words[2] & 0xffff;
            info->param_count = MAX(info->param_count, position + 1);
            if (position < MAX_ARGS)
                info->params[position] = (function_param){.kind = PARAM_OPAQUE, .size = size};
        } else if (next.code == CODE_MAX_THREADS) {
            info->max_local = (uint32_t)(next.words[0] * next.words[1] * next.words[2]);
        } else if (next.code == CODE_REQUIRED_THREADS) {
            memcpy(info->local, next.words, sizeof(info->local));
        }
    }
}

static int64_t read_registers(const text *cubin, size_t symbol_index) {
    elf_section section;
    if (elf_section_named(cubin, ".nv.info", &section))
        for (attribute next; next_attribute(&section.bytes, &next);)
            if (next.code == CODE_REGISTERS && next.words[0] == symbol_index)
                return next.words[1];
    return -1;
}

bool cubin_list_kernels(arena *pool, const text *cubin, kernel_list *kernels, tl_error *err) {
    elf_section symbols, names, attributes;
    if (!elf_section_named(cubin, ".symtab", &symbols) ||
        !elf_section_at(cubin, symbols.link, &names))
        return error_set_kind(err, ERROR_BUILD, "the cubin is damaged: it has no symbol table");
    for (size_t i = 0; i < symbols.bytes.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, symbols.bytes.data + i * sizeof(symbol), sizeof(symbol));
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & SYMBOL_IS_KERNEL))
            continue;
        kernel_record kernel = {arena_string(pool, elf_string(names.bytes, symbol.st_name)),
                                function_info_unknown()};
        if (elf_section_named(cubin, arena_format(pool, ".nv.info.%s", kernel.symbol), &attributes))
            read_attributes(attributes.bytes, &kernel.info);
        kernel.info.registers = read_registers(cubin, i);
        ARRAY_PUSH(kernels, kernel);
    }
    return true;
}

/* PTX */

/* Reads ".param .align 4 .b8 name[28]" and the like. */
static function_param read_ptx_param(const char *declaration) {
    function_param param = {.kind = PARAM_OPAQUE};
    for (const char *dot = declaration; (dot = strchr(dot, '.')); dot++) {
        if (!dot[1] || !strchr("busf", dot[1]) || !isdigit((unsigned char)dot[2]))
            continue;
        param.size = strtoul(dot + 2, NULL, 10) / 8;
        if (dot[1] == 'f')
            param.kind = PARAM_REAL;
        else if (dot[1] != 'b' && param.size < 8) /* 64 bits may be a pointer */
            param.kind = PARAM_INTEGER;
    }
    if (param.kind == PARAM_INTEGER && param.size < 4) /* the low bytes of an int will do */
        param.size = 0;
    const char *bracket = strchr(declaration, '[');
    if (bracket)
        param = (function_param){PARAM_OPAQUE, .size = param.size * strtoul(bracket + 1, NULL, 10)};
    return strstr(declaration, ".ptr") ? (function_param){.kind = PARAM_BUFFER} : param;
}

/* Reads a directive such as ".maxntid 128, 1, 1". */
static bool read_ptx_sizes(const char *head, const char *directive, uint32_t sizes[3]) {
    const char *at = strstr(head, directive);
    if (!at)
        return false;
    at += strlen(directive);
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        unsigned long size = strtoul(at, &end, 10);
        sizes[axis] = (uint32_t)MAX(size, 1);
        at = end + strspn(end, ", \t");
    }
    return true;
}

/* `head` runs from the kernel's name to its body. */
static kernel_record read_ptx_entry(arena *pool, const char *head) {
    kernel_record kernel = {arena_copy(pool, head, strcspn(head, "( \t\n")),
                            function_info_unknown()};
    function_info *info = &kernel.info;
    info->param_count = 0;
    for (const char *at = head; (at = strstr(at, ".param")); at++, info->param_count++)
        if (info->param_count < MAX_ARGS)
            info->params[info->param_count] =
                read_ptx_param(arena_copy(pool, at, strcspn(at, ",)")));
    uint32_t most[3];
    if (read_ptx_sizes(head, ".maxntid", most))
        info->max_local = (uint32_t)(most[0] * most[1] * most[2]);
    read_ptx_sizes(head, ".reqntid", info->local);
    return kernel;
}

void ptx_list_kernels(arena *pool, const char *ptx, kernel_list *kernels) {
    for (const char *at = code_without_comments(pool, ptx); (at = strstr(at, ".entry"));) {
        at += strlen(".entry");
        size_t gap = strspn(at, " \t\n"), length = strcspn(at, "{;");
        if (gap && at[length] == '{')
            ARRAY_PUSH(kernels, read_ptx_entry(pool, arena_copy(pool, at + gap, length - gap)));
    }
}

/* ptxas -v */

/* The number before `unit` in the line, or `otherwise`. */
static int64_t figure(const char *line, const char *unit, int64_t otherwise) {
    const char *at = strstr(line, unit);
    if (!at)
        return otherwise;
    while (at > line && isdigit((unsigned char)at[-1]))
        at--;
    return strtoll(at, NULL, 10);
}

void ptxas_take_figures(text *log, kernel_list *kernels) {
    static const char SUBJECT[] = "Function properties for ";
    arena pool = {0};
    function_info *info = NULL;
    const char *rest = text_finish(log, &pool);
    while (*rest) {
        const char *line = arena_copy(&pool, rest, strcspn(rest, "\n"));
        rest += strlen(line) + (rest[strlen(line)] == '\n');
        const char *subject = strstr(line, SUBJECT);
        if (subject)
            info = NULL;
        for (size_t i = 0; subject && i < kernels->count; i++)
            if (string_equal(subject + strlen(SUBJECT), kernels->items[i].symbol))
                info = &kernels->items[i].info;
        if (!string_starts_with(line, "ptxas info") && !strstr(line, " bytes stack frame")) {
            text_printf(log, "%s\n", line);
        } else if (info && strstr(line, " registers")) {
            info->registers = figure(line, " registers", -1);
            info->shared_bytes = figure(line, " bytes smem", 0);
        } else if (info) {
            info->spill_bytes = figure(line, " bytes spill stores", info->spill_bytes);
        }
    }
    arena_free(&pool);
}
