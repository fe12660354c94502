/* Python inside the worker, where its tensors can be the worker's own buffers. The interpreter that
 * the user would get is asked for its library, so that its environment and packages apply. From
 * the wheel it is the other way round: that interpreter has loaded the worker.
 * python/kernel_host.py does the rest, and is called through ctypes. */
#include "backends/shared/host/host.h"
#include "base/cache.h"
#include "base/embedded.h"
#include "base/json.h"
#include "base/process.h"
#include "source/compiler/shared_object.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { ASK_SECONDS = 120, LOG_BYTES = 16384 };

/* These two are declared in kernel_host.py too. */
typedef enum { LOADED, LOAD_BROKEN, LOAD_UNAVAILABLE } load_outcome;
typedef struct {
    int (*load)(const char *request, tlbench_function **function, char *message, char *log);
    int (*finish)(char *message);
} python_hooks;

static const char FIND_LIBRARY[] =
    "import os, sys, sysconfig\n"
    "get = sysconfig.get_config_var\n"
    "names = ['libpython%s.so%s' % (get('LDVERSION'), end) for end in ('.1.0', '')]\n"
    "folders = [get('LIBDIR'), '%s/%s' % (get('LIBDIR'), get('MULTIARCH')), sys.base_prefix + "
    "'/lib']\n"
    "paths = ['%s/%s' % (folder, name) for folder in folders for name in names]\n"
    "print('\\ntlbench:' + sys.executable + '\\n' + next(filter(os.path.exists, paths), "
    "names[0]))\n";

static bool ask_interpreter(arena *pool, const char **program, const char **library,
                            tl_error *err) {
    const char *python = shared_object_compiler("TLBENCH_PYTHON", "python3");
    text output = {0};
    int code = 0;
    bool ran = process_run((const char *[]){python, "-c", FIND_LIBRARY, NULL}, ASK_SECONDS, &output,
                           &code, err);
    const char *all = text_finish(&output, pool), *answer = strstr(all, "\ntlbench:");
    if (!ran || code || !answer)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "%s does not run; TLBENCH_PYTHON names another Python", python);
    answer += strlen("\ntlbench:");
    const char *second = strchrnul(answer, '\n');
    *program = arena_copy(pool, answer, (size_t)(second - answer));
    second += *second != '\0';
    *library = arena_copy(pool, second, strcspn(second, "\n"));
    return true;
}

/* A list of strings in JSON is one in Python too. */
static const char *host_script(arena *pool, const void *hooks) {
    static const char *const MODULES[] = {"kernel_call",      "kernel_errors",  "kernel_device",
                                          "kernel_arrays",    "triton_card",    "triton_driver",
                                          "kernel_extension", "problem_files",  "problem_modes",
                                          "constant_weights", "problem_builds", "problem_weights",
                                          "answer_conduct",   "answer_streams", "answer_forms",
                                          "answer_host",      "kernel_forms",   "kernel_host"};
    json_t *sources = json_array();
    for (size_t i = 0; i < COUNT_OF(MODULES); i++) {
        const char *path = arena_format(pool, "python/%s.py", MODULES[i]);
        json_array_append_new(sources, json_text(MODULES[i]));
        json_array_append_new(sources, json_text(embedded_find(path)->data));
    }
    char *list = json_dumps(sources, 0);
    const char *script =
        arena_format(pool, "%s\nhost = start(%s, %p)\n",
                     embedded_find("python/embedded_modules.py")->data, list, hooks);
    free(list);
    json_decref(sources);
    return script;
}

/* Returns Python's library, whose interpreter then runs in this thread. */
static void *load_interpreter(arena *pool, tl_error *err) {
    struct {
        wchar_t *(*decode)(const char *, size_t *);
        void (*name_program)(const wchar_t *);
        void (*initialize)(int handles_signals);
    } python;
    static const char *const NAMES[] = {"Py_DecodeLocale", "Py_SetProgramName", "Py_InitializeEx"};
    void *addresses[COUNT_OF(NAMES)];
    const char *program = NULL, *path = NULL;
    if (!ask_interpreter(pool, &program, &path, err))
        return NULL;
    void *library =
        dlopen(path, RTLD_NOW | RTLD_GLOBAL); /* extension modules look for its symbols */
    if (!library) {
        error_set_kind(err, ERROR_UNAVAILABLE,
                       "%s has no shared library (Debian's is in libpython3-dev, and tlbench's "
                       "wheel needs none): %s",
                       program, dlerror());
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (!(addresses[i] = dlsym(library, NAMES[i]))) {
            error_set_kind(err, ERROR_UNAVAILABLE, "%s lacks %s", path, NAMES[i]);
            return NULL;
        }
    }
    memcpy(&python, addresses, sizeof(python));
    setenv("PYTHONUTF8", "1", 0);
    setenv("PYTHONUNBUFFERED", "1", 1);
    python.name_program(python.decode(program, NULL));
    python.initialize(0);
    return library;
}

static bool start(python_hooks *hooks, tl_error *err) {
    static const char RUN[] = "PyRun_SimpleStringFlags";
    static arena pool;
    int (*run)(const char *, void *flags);
    void *address = dlsym(RTLD_DEFAULT, RUN); /* there if Python has loaded the worker */
    if (!address) {
        void *library = load_interpreter(&pool, err);
        if (!library)
            return false;
        address = dlsym(library, RUN);
    }
    memcpy(&run, &address, sizeof(run));
    const char *script = host_script(&pool, hooks);
    const char *imports = embedded_find("python/fresh_imports.py")->data;
    if (getenv("TLBENCH_EARLIER_TREE"))
        imports = arena_format(&pool, "%s\n%s", imports,
                               embedded_find("python/earlier_imports.py")->data);
    return (run && run(imports, NULL) == 0 && run(script, NULL) == 0 && hooks->load) ||
           error_set_kind(err, ERROR_UNAVAILABLE,
                          "%s cannot run tlbench's script; --verbose shows why",
                          shared_object_compiler("TLBENCH_PYTHON", "python3"));
}

static json_t *describe_dtypes(void) {
    json_t *all = json_array();
    for (dtype type = 0; type < DTYPE_COUNT; type++)
        json_array_append_new(all, json_pack("{ss ss? sb si}", "name", DTYPES[type].name, "torch",
                                             dtype_spelled(type, LANGUAGE_PYTHON).type, "is_float",
                                             DTYPES[type].is_float, "bits", DTYPES[type].bits));
    return all;
}

static char *describe(const device_info *target, const kernel_source *source) {
    json_t *macros = json_object(), *folders = json_array();
    for (size_t i = 0; i < source->macro_count; i++)
        json_object_set_new(macros, source->macros[i].name, json_text(source->macros[i].value));
    for (size_t i = 0; i < source->include_count; i++)
        json_array_append_new(folders, json_text(source->include_folders[i]));
    json_t *request =
        json_pack("{so so so so so ss si si so}", "path", json_text(source->path), "text",
                  json_text(source->text), "entry", json_text(source->entry), "macros", macros,
                  "folders", folders, "backend", target->backend, "device", target->index, "dtype",
                  (int)source->dtype, "dtypes", describe_dtypes());
    json_t *options = json_array();
    for (size_t i = 0; i < source->option_count; i++)
        json_array_append_new(options, json_text(source->options[i]));
    arena pool = {0};
    json_object_set_new(request, "options", options);
    json_object_set_new(request, "cache", json_text(cache_folder(&pool, "python")));
    arena_free(&pool);
    char *line = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    return line;
}

bool python_load(const device_info *target, const kernel_source *source, host_function *out,
                 text *log, tl_error *err) {
    static python_hooks hooks;
    static tl_error problem;
    if (!hooks.load && (problem.message[0] || !start(&hooks, &problem))) {
        *err = problem;
        return false;
    }
    char message[TLBENCH_MESSAGE_SIZE] = "", *trace = xcalloc(LOG_BYTES, 1),
         *request = describe(target, source);
    int outcome = request ? hooks.load(request, &out->call, message, trace) : LOAD_BROKEN;
    out->finish = hooks.finish;
    text_append(log, trace);
    free(trace);
    free(request);
    return (outcome == LOADED && out->call) ||
           error_set_kind(err, outcome == LOAD_UNAVAILABLE ? ERROR_UNAVAILABLE : ERROR_BUILD, "%s",
                          message);
}
