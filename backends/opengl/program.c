/* From GLSL to a linked program, and whose fault it is when that fails. */
#include "backends/opengl/device.h"
#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/loop_cap.h"
#include "backends/shared/glsl/messages.h"
#include "base/cache.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LOG = 1 << 14 };

typedef struct {
    const opengl_device *dev;
    arena pool;
    glsl_lines lines, active;
    rewritten_shader shader;
    text log; /* translated */
} build_state;

/* 0 if it does not compile or link. */
static GLuint link_program(const char *code, text *messages) {
    char said[LONGEST_LOG] = "";
    GLint compiled = GL_FALSE, linked = GL_FALSE;
    GLuint shader = gl.CreateShader(GL_COMPUTE_SHADER), program = gl.CreateProgram();
    gl.ShaderSource(shader, 1, &code, NULL);
    gl.CompileShader(shader);
    gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl.GetShaderInfoLog(shader, sizeof(said), NULL, said);
    if (messages)
        text_printf(messages, "%s\n", said);
    if (compiled) {
        gl.AttachShader(program, shader);
        gl.ProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        gl.LinkProgram(program);
        gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    }
    if (compiled && !linked && messages) {
        gl.GetProgramInfoLog(program, sizeof(said), NULL, said);
        text_append(messages, said);
    }
    gl.DeleteShader(shader);
    if (!linked)
        gl.DeleteProgram(program);
    return linked ? program : 0;
}

static bool is_conditional(const char *code) {
    static const char *const NAMES[] = {"if", "ifdef", "ifndef", "elif", "else", "endif"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (glsl_directive(code, NAMES[i]))
            return true;
    return false;
}

/* A shader of the source's directives alone, which reads the uniform tl_line_N if the lines after
 * the conditional in line N are active. Only the driver knows all the macros that it defines. */
static void write_conditional_probe(const build_state *state, glsl_lines *probe, arena *pool) {
    const glsl_lines *lines = &state->lines;
    text uses = {0};
    ARRAY_PUSH(probe, lines->items[0]);
    for (size_t i = 1; i < lines->count; i++) {
        const char *code = lines->items[i].code;
        if (is_conditional(code) || glsl_directive(code, "define") || glsl_directive(code, "undef"))
            ARRAY_PUSH(probe, lines->items[i]);
        if (!is_conditional(code))
            continue;
        glsl_lines_add(pool, probe,
                       arena_format(pool, "uniform int tl_line_%zu;\n#define TL_LINE_%zu", i, i));
        text_printf(&uses, "#ifdef TL_LINE_%zu\ntl_sum += tl_line_%zu;\n#endif\n", i, i);
    }
    glsl_lines_add(pool, probe,
                   arena_format(pool,
                                "#undef main\nlayout(local_size_x = 1) in;\n"
                                "layout(std430, binding = 0) buffer tl_out { int tl_sum; };\n"
                                "void main() {\n%s}",
                                text_string(&uses)));
    text_free(&uses);
}

static GLuint link_lines(build_state *state, const glsl_lines *lines, bool keep_warnings) {
    text messages = {0};
    GLuint program = link_program(glsl_lines_join(&state->pool, lines, false), &messages);
    if (!program || keep_warnings)
        glsl_messages_translate(lines, text_string(&messages), &state->log);
    text_free(&messages);
    return program;
}

/* Fills `state->active` with the lines that the preprocessor keeps. */
static bool resolve_conditionals(build_state *state, tl_error *err) {
    GLuint probe = 0;
    bool active = true;
    for (size_t i = 0; i < state->lines.count; i++) {
        if (!is_conditional(state->lines.items[i].code)) {
            if (active)
                ARRAY_PUSH(&state->active, state->lines.items[i]);
            continue;
        }
        if (!probe) {
            glsl_lines lines = {0};
            write_conditional_probe(state, &lines, &state->pool);
            probe = link_lines(state, &lines, false);
            free(lines.items);
        }
        if (!probe)
            return opengl_check("compiling", err) &&
                   glsl_messages_fail(text_string(&state->log), ERROR_BUILD, err);
        const char *name = arena_format(&state->pool, "tl_line_%zu", i);
        active = gl.GetProgramResourceIndex(probe, GL_UNIFORM, name) != GL_INVALID_INDEX;
    }
    gl.DeleteProgram(probe);
    return true;
}

/* Asks the compiler, because not every GLSL extension is among the context's. */
static const char *find_missing_extension(build_state *state) {
    for (size_t i = 0; i < state->shader.extensions.count; i++) {
        const char *name = state->shader.extensions.items[i];
        GLuint program =
            link_program(arena_format(&state->pool,
                                      "%s\n#extension %s : require\nlayout(local_size_x = 1) in;\n"
                                      "void main() {}\n",
                                      state->shader.lines.items[0].code, name),
                         NULL);
        if (!program)
            return name;
        gl.DeleteProgram(program);
    }
    return NULL;
}

/* In the words of Mesa and of NVIDIA. */
static const char *find_exceeded_limit(const char *log) {
    static const char *const LIMITS[][2] = {
        {"Too much shared memory", "shared memory"},
        {"exceeds MAX_COMPUTE_WORK_GROUP", "threads in a group"},
        {"Too many compute shader storage blocks", "buffers"},
        {"no buffers available for bindable", "buffers"},
        {"cannot locate suitable resource", "shared memory or buffers"},
        {"shared memory size", "shared memory"},
        {"exceeds maximum value", "threads in a group or buffers"},
    };
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
        if (strcasestr(log, LIMITS[i][0]))
            return LIMITS[i][1];
    return NULL;
}

/* What Vulkan's compiler makes of the source as it was written. True if it takes it. */
static bool is_valid_for_vulkan(build_state *state, text *log, tl_error *err) {
    text spirv = {0};
    bool from_cache = false;
    bool valid = glsl_compile(&state->active, &(glsl_target){.vulkan_minor = 3}, &spirv,
                              &from_cache, log, err);
    text_free(&spirv);
    return valid;
}

/* A shader that is sound but for this driver is unsupported; one that is broken anywhere is not. */
static bool explain_failure(build_state *state, tl_error *err) {
    const char *limit = find_exceeded_limit(text_string(&state->log));
    if (limit) {
        glsl_messages_fail(text_string(&state->log), ERROR_UNSUPPORTED, err);
        return error_prefix(err, "beyond the device's limit on %s", limit);
    }
    const char *missing = find_missing_extension(state);
    if (!missing && !state->shader.was_for_vulkan)
        return glsl_messages_fail(text_string(&state->log), ERROR_BUILD, err);
    text second_log = {0};
    bool valid = is_valid_for_vulkan(state, &second_log, err);
    bool broken = !valid && err->kind == ERROR_BUILD;
    if (broken) {
        text_clear(&state->log);
        text_append(&state->log, text_string(&second_log));
    }
    text_free(&second_log);
    if (broken)
        return false;
    if (missing)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device's OpenGL lacks %s", missing);
    glsl_messages_fail(text_string(&state->log), valid ? ERROR_UNSUPPORTED : ERROR_BUILD, err);
    return valid && error_prefix(err, "valid for Vulkan but not for this OpenGL");
}

/* Vulkan's compilers take 4.60 on any device, so shaders ask for it without needing it. */
static void lower_version(build_state *state) {
    glsl_line *line = &state->lines.items[0];
    long version = strtol(glsl_directive(line->code, "version"), NULL, 10);
    if (version > state->dev->context.version && version <= 460)
        line->code = arena_format(&state->pool, "#version %d", state->dev->context.version);
}

static bool has_loops(const token_list *tokens) {
    for (size_t at = 0; at < tokens->count; at++)
        if (tokens_have_at(tokens, at, "for") || tokens_have_at(tokens, at, "while"))
            return true;
    return false;
}

/* An entry is the binary's format, then the binary. 0 if there is none or the driver refuses it. */
static GLuint load_binary(digest key) {
    text entry = {0};
    GLuint program = 0;
    GLenum format = 0;
    GLint linked = GL_FALSE;
    tl_error ignored;
    if (cache_get("opengl", key, &entry) && entry.length > sizeof(format)) {
        memcpy(&format, entry.data, sizeof(format));
        program = gl.CreateProgram();
        gl.ProgramBinary(program, format, entry.data + sizeof(format),
                         (GLsizei)(entry.length - sizeof(format)));
        gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    }
    text_free(&entry);
    if (opengl_check("loading a binary", &ignored) && linked)
        return program;
    gl.DeleteProgram(program);
    return 0;
}

static void store_binary(digest key, GLuint program) {
    GLint length = 0;
    tl_error ignored;
    gl.GetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &length);
    if (length <= 0)
        return;
    GLenum *entry = xmalloc(sizeof(*entry) + (size_t)length);
    gl.GetProgramBinary(program, length, &length, entry, entry + 1);
    if (opengl_check("storing a binary", &ignored))
        cache_put("opengl", key, entry, sizeof(*entry) + (size_t)length);
    free(entry);
}

static GLuint link_shader(build_state *state, const kernel_source *source, bool *from_cache) {
    digest key = source->key;
    digest_add_string(&key, glsl_lines_join(&state->pool, &state->shader.lines, false));
    GLuint program = source->cacheable ? load_binary(key) : 0;
    *from_cache = program != 0;
    if (!program && (program = link_lines(state, &state->shader.lines, true)) && source->cacheable)
        store_binary(key, program);
    return program;
}

/* llvmpipe compiles at the first dispatch, for longer than a launch may take if the shader is
 * large. A dispatch of no groups makes that part of the build; only an indirect one gets through.
 */
static bool finish_compiling(opengl_device *dev, GLuint program, tl_error *err) {
    enum { COUNTS_BYTES = 3 * sizeof(GLuint) };
    if (!dev->base.info.on_cpu)
        return true;
    opengl_buffer *counts = opengl_buffer_create(dev, COUNTS_BYTES, BUFFER_DEVICE, err);
    if (!counts)
        return false;
    opengl_queue_fill(dev, (buffer_range){(device_buffer *)counts, 0, COUNTS_BYTES}, 0);
    gl.BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, counts->name);
    gl.UseProgram(program);
    gl.DispatchComputeIndirect(0);
    bool ok = opengl_finish(dev, "compiling", err);
    opengl_buffer_destroy(dev, counts);
    return ok;
}

static bool build(build_state *state, const kernel_source *source, opengl_function *function,
                  function_info *info, tl_error *err) {
    const opengl_device *dev = state->dev;
    if (!opengl_context_enter(&dev->context, err) ||
        !glsl_source_read(&state->pool, source, &state->lines, err))
        return false;
    lower_version(state);
    if (!resolve_conditionals(state, err) ||
        !opengl_rewrite(&state->pool, source, &state->active, &state->shader, err))
        return false;
    if (dev->watch && loop_cap_needs_watch(&dev->base, has_loops(&state->shader.tokens)))
        opengl_rewrite_watch_loops(&state->pool, dev->watch_binding, &state->shader);
    function->program = link_shader(state, source, &info->from_cache);
    if (!opengl_check("compiling", err))
        return false;
    if (!function->program)
        return explain_failure(state, err);
    string_copy(info->entry, sizeof(info->entry), "main");
    info->watches_loops = dev->watch != NULL;
    return opengl_reflect(dev, &state->shader, function, info, err) &&
           opengl_check("reading the program's interface", err);
}

device_function *opengl_build(device *base, const kernel_source *source, function_info *info,
                              text *log, tl_error *err) {
    opengl_function *function = xcalloc(1, sizeof(*function));
    build_state state = {.dev = (opengl_device *)base};
    bool ok = build(&state, source, function, info, err) &&
              finish_compiling((opengl_device *)base, function->program, err);
    text_append(log, text_string(&state.log));
    text_free(&state.log);
    rewritten_shader_free(&state.shader);
    free(state.lines.items);
    free(state.active.items);
    arena_free(&state.pool);
    if (ok)
        return (device_function *)function;
    opengl_unload(base, (device_function *)function);
    return NULL;
}

void opengl_unload(device *base, device_function *function) {
    tl_error ignored;
    if (function && opengl_context_enter(&((opengl_device *)base)->context, &ignored))
        gl.DeleteProgram(((opengl_function *)function)->program);
    free(function);
}
