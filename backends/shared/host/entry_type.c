#include "backends/shared/host/entry_type.h"

#include "backends/shared/cxx/cxx.h"
#include "base/library.h"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char ADVICE[] =
    "tlbench calls it as 'int f(const tlbench_call *)', so wrap it in such a function";

/* Mangled names */

bool entry_type_explain_missing(const char *path, const text *binary, const char *entry,
                                tl_error *err) {
    elf_section symbols = {0}, names;
    arena pool = {0};
    error_record(err, ERROR_BUILD, "%s exports no function 'int %s(const tlbench_call *)'", path,
                 entry);
    bool listed = elf_section_named(binary, ".dynsym", &symbols) &&
                  elf_section_at(binary, symbols.link, &names);
    for (size_t i = 0; listed && i < symbols.bytes.size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, symbols.bytes.data + i * sizeof(symbol), sizeof(symbol));
        const char *mangled = elf_string(names.bytes, symbol.st_name);
        cxx_name name = symbol.st_shndx != SHN_UNDEF && strstr(mangled, entry)
                            ? cxx_demangle(&pool, mangled)
                            : (cxx_name){0};
        if (name.params && string_equal(name.name, entry))
            error_record(err, ERROR_BUILD, "%s has %s(%s), but %s", path, entry, name.params,
                         ADVICE);
        else if (name.params && string_ends_with(name.name, arena_format(&pool, "::%s", entry)))
            error_record(err, ERROR_BUILD, "%s has %s(%s), but no %s outside a namespace", path,
                         name.name, name.params, entry);
    }
    arena_free(&pool);
    return false;
}

/* DWARF */

#define EACH_DWARF_SYMBOL(X)                                                                       \
    X(dwarf_begin)                                                                                 \
    X(dwarf_end)                                                                                   \
    X(dwarf_get_units)                                                                             \
    X(dwarf_getfuncs)                                                                              \
    X(dwarf_diename)                                                                               \
    X(dwarf_tag)                                                                                   \
    X(dwarf_child)                                                                                 \
    X(dwarf_siblingof)                                                                             \
    X(dwarf_attr_integrate)                                                                        \
    X(dwarf_formref_die)                                                                           \
    X(dwarf_formstring) X(dwarf_peel_type) X(dwarf_hasattr) X(dwarf_hasattr_integrate)

typedef struct {
#define X(name) __typeof__(name) *name;
    EACH_DWARF_SYMBOL(X)
#undef X
} dwarf_api;

static dwarf_api dw;

static bool load_libdw(void) {
    static const char *const NAMES[] = {"libdw.so.1", NULL};
    static const library_symbol SYMBOLS[] = {
#define X(name) {#name, offsetof(dwarf_api, name), false},
        EACH_DWARF_SYMBOL(X)
#undef X
    };
    tl_error cannot_be_seen;
    void *library = library_open(NAMES, &cannot_be_seen);
    return library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &dw, &cannot_be_seen);
}

/* The type that `of` has, returns or points at, without typedefs and qualifiers; 0 for void. */
static int type_tag(Dwarf_Die *of, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    bool found = dw.dwarf_formref_die(dw.dwarf_attr_integrate(of, DW_AT_type, &attribute), type) &&
                 dw.dwarf_peel_type(type, type) == 0;
    return found ? dw.dwarf_tag(type) : 0;
}

/* Other languages declare the call's structure under names of their own, or as bytes. */
static bool may_be_call(Dwarf_Die *parameter) {
    Dwarf_Die pointer, target;
    int tag = type_tag(parameter, &pointer);
    if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type)
        return false;
    const char *name =
        type_tag(&pointer, &target) == DW_TAG_base_type ? dw.dwarf_diename(&target) : NULL;
    return !string_equal(name, "float") && !string_equal(name, "double");
}

typedef struct {
    const char *entry;
    bool is_found, takes_call, returns_nothing;
    int parameters;
} finding;

static int examine(Dwarf_Die *function, void *context) {
    finding *f = context;
    Dwarf_Attribute attribute;
    Dwarf_Die child;
    const char *linked =
        dw.dwarf_formstring(dw.dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (!string_equal(linked ? linked : dw.dwarf_diename(function), f->entry) ||
        !dw.dwarf_hasattr_integrate(function, DW_AT_external) ||
        dw.dwarf_hasattr(function, DW_AT_declaration))
        return DWARF_CB_OK;
    f->is_found = true;
    f->returns_nothing = !type_tag(function, &child);
    for (int end = dw.dwarf_child(function, &child); !end; end = dw.dwarf_siblingof(&child, &child))
        if (dw.dwarf_tag(&child) == DW_TAG_formal_parameter)
            f->takes_call = !f->parameters++ && may_be_call(&child);
    return DWARF_CB_ABORT;
}

static finding find_in_dwarf(const char *path, const char *entry) {
    finding f = {.entry = entry};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf *info = fd < 0 ? NULL : dw.dwarf_begin(fd, DWARF_C_READ);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         info && !f.is_found && !dw.dwarf_get_units(info, at, &at, NULL, NULL, &unit, NULL);)
        dw.dwarf_getfuncs(&unit, examine, &f, 0);
    if (info)
        dw.dwarf_end(info);
    if (fd >= 0)
        close(fd);
    return f;
}

bool entry_type_check(const char *path, const text *binary, const char *entry, tl_error *err) {
    elf_section section;
    if (!elf_section_named(binary, ".debug_info", &section) || !load_libdw())
        return true;
    finding f = find_in_dwarf(path, entry);
    if (!f.parameters) /* which is all that -g1 tells of any function */
        return true;
    if (!f.takes_call)
        return error_set_kind(err, ERROR_BUILD, "in %s, %s takes %d parameter%s of its own, but %s",
                              path, entry, f.parameters, f.parameters == 1 ? "" : "s", ADVICE);
    return !f.returns_nothing ||
           error_set_kind(err, ERROR_BUILD,
                          "in %s, %s returns nothing, but it must return an int: 0 for success",
                          path, entry);
}
