#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

void *library_open(const char *const *names, tl_error *err) {
    error_record(err, ERROR_UNAVAILABLE, "%s is not installed", names[0]);
    for (const char *const *name = names; *name; name++) {
        void *library = dlopen(*name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (library)
            return library;
        /* A library that is there but broken says more than the ones that are absent. */
        const char *why = dlerror();
        bool absent = !why || (strstr(why, *name) == why && strstr(why, "No such file"));
        if (!absent) {
            error_record(err, ERROR_UNAVAILABLE, "%s does not load: %s", *name, why);
            err->is_installed = true;
        }
    }
    return NULL;
}

bool library_bind(void *library, const library_symbol *symbols, size_t count, void *table,
                  tl_error *err) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && !symbols[i].optional)
            return error_set_kind(err, ERROR_UNAVAILABLE, "the library is too old: it lacks %s",
                                  symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof(address));
    }
    return true;
}
