/* Fills and copies, as launches of a shader with a thread for each word that is written. */
#include "backends/webgpu/device.h"

enum { THREADS = 256, MOST_BYTES = 32 << 20 }; /* a part fits any device's bindings and grid */

/* Each kind has an entry of its own, for a software driver pays for branches that it never takes.
 */
static const char *const ENTRIES[MOVER_COUNT] = {
    [MOVER_FILL] = "fill", [MOVER_WORDS] = "copy_words", [MOVER_BYTES] = "copy_bytes"};
static const char CODE[] =
    "struct Job { to_start: u32, from_start: u32, bytes: u32, word: u32 }\n"
    "@group(0) @binding(0) var<storage, read_write> to: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read_write> source: array<u32>;\n"
    "var<immediate> job: Job;\n"
    "@compute @workgroup_size(256) fn fill(@builtin(global_invocation_id) id: vec3u) {\n"
    "    if id.x < job.bytes / 4 { to[job.to_start / 4 + id.x] = job.word; }\n"
    "}\n"
    "@compute @workgroup_size(256) fn copy_words(@builtin(global_invocation_id) id: vec3u) {\n"
    "    if id.x >= job.bytes / 4 { return; }\n"
    "    to[job.to_start / 4 + id.x] = source[job.from_start / 4 + id.x];\n"
    "}\n"
    "fn merge(word: u32, i: u32, byte: u32) -> u32 {\n"
    "    let offset = 4 * i + byte - job.to_start;\n"
    "    if offset >= job.bytes { return word; }\n"
    "    let at = job.from_start + offset;\n"
    "    return insertBits(word, source[at / 4] >> (at % 4 * 8), byte * 8, 8);\n"
    "}\n"
    "@compute @workgroup_size(256) fn copy_bytes(@builtin(global_invocation_id) id: vec3u) {\n"
    "    let i = job.to_start / 4 + id.x;\n"
    "    if 4 * i >= job.to_start + job.bytes { return; }\n"
    "    to[i] = merge(merge(merge(merge(to[i], i, 0), i, 1), i, 2), i, 3);\n"
    "}\n";

enum { TO, FROM, TO_START, FROM_START, BYTES, WORD, ARG_COUNT };

bool webgpu_movers_create(webgpu_device *dev, tl_error *err) {
    wgpu_wgsl_source code = {{.type = WGPU_SOURCE_WGSL}, wgpu_string_of(CODE)};
    for (mover_kind kind = 0; kind < MOVER_COUNT; kind++) {
        webgpu_function *mover = dev->movers[kind] = xcalloc(1, sizeof(*mover));
        for (uint32_t i = TO; i <= FROM; i++)
            ARRAY_PUSH(&mover->bindings,
                       (webgpu_binding){0, i, WGPU_BINDING_STORAGE, HOLDS_TENSOR, i});
        webgpu_bind_watch(mover);
        for (uint32_t i = 0; i < ARG_COUNT - TO_START; i++)
            interface_add_scalar(&mover->shader, "", PARAM_INTEGER, 4, 4 * i, err);
        webgpu_program program = {&code, .is_trusted = true, .entry = ENTRIES[kind]};
        if (!webgpu_pipeline_create(dev, &program, mover, err))
            return false;
    }
    return true;
}

/* The binding that holds a part of a range, and where the part starts in it. */
static void bind_part(const webgpu_device *dev, buffer_range whole, size_t done, size_t bytes,
                      launch_arg *binding, launch_arg *start) {
    size_t offset = whole.offset + done, lead = offset % (size_t)dev->base.info.offset_align;
    *binding =
        (launch_arg){ARG_BUFFER, .range = {whole.buffer, offset - lead, ROUND_UP(lead + bytes, 4)}};
    *start = (launch_arg){ARG_I32, .i32 = (int32_t)lead};
}

void webgpu_mover_add(const webgpu_device *dev, const command *step, arena *pool,
                      launch_list *launches) {
    bool is_fill = step->kind == COMMAND_FILL;
    buffer_range to = is_fill ? step->fill.range : step->copy.to;
    buffer_range from = is_fill ? to : step->copy.from;
    mover_kind kind = is_fill                                    ? MOVER_FILL
                      : (to.offset | from.offset | to.bytes) % 4 ? MOVER_BYTES
                                                                 : MOVER_WORDS;
    for (size_t done = 0; done < to.bytes; done += MOST_BYTES) {
        size_t bytes = MIN(to.bytes - done, MOST_BYTES);
        launch_arg *args = arena_alloc(pool, ARG_COUNT, sizeof(*args));
        bind_part(dev, to, done, bytes, &args[TO], &args[TO_START]);
        bind_part(dev, from, done, bytes, &args[FROM], &args[FROM_START]);
        args[BYTES] = (launch_arg){ARG_I32, .i32 = (int32_t)bytes};
        args[WORD] = (launch_arg){ARG_I32, .i32 = is_fill ? (int32_t)step->fill.word : 0};
        ARENA_PUSH(pool, launches,
                   (launch){.function = (device_function *)dev->movers[kind],
                            .groups = {CEIL_DIV(bytes / 4 + 2, THREADS), 1, 1},
                            .args = args,
                            .arg_count = ARG_COUNT});
    }
}
