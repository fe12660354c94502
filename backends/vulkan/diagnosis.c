/* Advice on a machine's Vulkan set-up, and the validation layers as a sanitizer. */
#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/host.h"
#include "backends/vulkan/device.h"

#include <stdlib.h>
#include <string.h>

/* Whether the loader would find a manifest that matches `name` in a folder of this `kind`. */
static bool has_manifest(const char *kind, const char *name) {
    static const char *const ROOTS[] = {"XDG_DATA_DIRS", "XDG_CONFIG_DIRS", "XDG_DATA_HOME"};
    arena pool = {0};
    string_list roots = {0};
    string_split(&pool, "/etc:/usr/share:/usr/local/share:/usr/local/etc", ':', &roots);
    for (size_t i = 0; i < COUNT_OF(ROOTS); i++)
        if (getenv(ROOTS[i]))
            string_split(&pool, getenv(ROOTS[i]), ':', &roots);
    if (getenv("HOME"))
        ARRAY_PUSH(&roots, arena_format(&pool, "%s/.local/share", getenv("HOME")));
    bool found = false;
    for (size_t i = 0; i < roots.count && !found; i++)
        found = host_has_file((const char *[]){
            arena_format(&pool, "%s/vulkan/%s/%s", roots.items[i], kind, name), NULL});
    free(roots.items);
    arena_free(&pool);
    return found;
}

static void advise_on_drivers(const tl_error *problem, text *advice) {
    static const char *const VARIABLES[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", NULL};
    if (host_advise_on_override(VARIABLES, problem != NULL, advice))
        return;
    if (host_has_nvidia_driver() && !has_manifest("icd.d", "*nvidia*.json"))
        text_append(advice,
                    "NVIDIA's driver is loaded but has no Vulkan ICD file: install its graphics "
                    "libraries (libnvidia-gl or nvidia-vulkan-icd; in a container, set "
                    "NVIDIA_DRIVER_CAPABILITIES=all), or point VK_ICD_FILENAMES at a file that "
                    "names libGLX_nvidia.so.0\n");
    else if (problem && !has_manifest("icd.d", "*.json"))
        text_append(advice, "no Vulkan ICD file is installed: mesa-vulkan-drivers serves AMD and "
                            "Intel cards and, with lavapipe, the CPU\n");
    else if (problem && strstr(problem->message, "no Vulkan driver"))
        text_append(advice, "ICD files are installed but none gives a device: check access to "
                            "/dev/dri, and see why with VK_LOADER_DEBUG=error\n");
}

void vulkan_advise(const tl_error *problem, text *advice) {
    tl_error absent;
    if (problem && strstr(problem->message, "libvulkan"))
        text_append(advice, "install the Vulkan loader: libvulkan1\n");
    advise_on_drivers(problem && problem->kind == ERROR_UNAVAILABLE ? problem : NULL, advice);
    const char *compiler = glsl_compiler_name(&absent);
    if (!compiler)
        text_append(advice, "install a GLSL compiler (glslang-tools, glslc or a libshaderc that "
                            "loads); without one only .spv files run\n");
    else if (!problem && !string_equal(compiler, "libshaderc"))
        text_append(advice, "to be sure of a compiler that reaches a card's matrix units, run "
                            "`tlbench-install shaderc`\n");
}

/* A sanitizing worker asks for the layer itself, and so fails where it does not load. */
static size_t find_layers(arena *pool, sanitizer_tool *tools, size_t most, tl_error *err) {
    (void)pool;
    if (!most || !(getenv("VK_LAYER_PATH") || getenv("VK_ADD_LAYER_PATH") ||
                   has_manifest("explicit_layer.d", "*khronos_validation*.json"))) {
        error_record(err, ERROR_UNAVAILABLE, "install vulkan-validationlayers");
        return 0;
    }
    tools[0] = (sanitizer_tool){.name = "vulkan-validation"};
    return 1;
}

/* Appends the words of `message` after `before`, up to the first of `stops`. */
static void append_field(text *out, const char *label, const char *message, const char *before,
                         const char *stops) {
    const char *start = strstr(message, before);
    if (!start)
        return;
    start += strlen(before);
    text_printf(out, "%s%.*s", label, (int)strcspn(start, stops), start);
}

/* Where a field comes twice, the first is in the words of the layers 1.3, the second of 1.4. */
static void describe_access(const char *message, text *finding) {
    bool has_thread = strstr(message, "Global invocation ID (x, y, z) = (") != NULL;
    text_append(finding, "access outside a buffer's range");
    append_field(finding, ": byte ", message, "highest byte accessed was ", " .");
    append_field(finding, ": byte ", message, "out of bounds access was at [", "]");
    append_field(finding, " of ", message, "Descriptor size is ", " .");
    append_field(finding, " of ", message, " bytes, ", " ");
    append_field(finding, "\nat ", message, "occurred in file ", " ");
    append_field(finding, "\nat ", message, "error occurred at ", " \n");
    append_field(finding, ":", message, " at line ", " .,\n");
    append_field(finding, "\nin invocation (", message, "Global invocation ID (x, y, z) = (", ")");
    while (has_thread && finding->data[finding->length - 1] == ' ')
        finding->data[--finding->length] = '\0';
    text_append(finding, has_thread ? ")\n" : "\n");
}

/* Only stray accesses count. The layers' other errors may come from their being older than the
 * driver or the compiler, and say nothing about the kernel. */
static bool read_finding(const char *output, text *finding) {
    arena pool = {0};
    bool found = false;
    while (*output && !found) {
        size_t length = strcspn(output, "\n");
        const char *line = arena_copy(&pool, output, length);
        found = strstr(line, "out of bounds") && strstr(line, "highest");
        /* A message may take several lines. */
        const char *end = found ? strstr(output, "Objects: ") : NULL;
        if (found)
            describe_access(end ? arena_copy(&pool, output, (size_t)(end - output)) : line,
                            finding);
        output += length + (output[length] == '\n');
    }
    arena_free(&pool);
    return found;
}

const backend_sanitizer VULKAN_SANITIZER = {.find = find_layers, .read = read_finding};
