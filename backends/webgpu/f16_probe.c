/* WebGPU leaves open how a value is rounded to f16, and whether a small one is flushed to 0. The
 * dialect uses the device's conversions only where it has seen them to be exact. */
#include "backends/webgpu/device.h"

#include <math.h>

enum { COUNT = 1024, THREADS = 64 };

typedef struct {
    float values[COUNT];
    uint32_t codes[COUNT], pairs[COUNT];
    uint16_t halves[COUNT];
} probe;

static const char CODE[] =
    "enable f16;\n"
    "const COUNT = 1024u;\n"
    "struct Probe { values: array<f32, COUNT>, codes: array<u32, COUNT>,\n"
    "               pairs: array<u32, COUNT>, halves: array<f16, COUNT> }\n"
    "@group(0) @binding(0) var<storage, read_write> p: Probe;\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "    p.pairs[id.x] = pack2x16float(vec2(p.values[id.x], p.values[COUNT - 1 - id.x]));\n"
    "    p.halves[id.x] = f16(unpack2x16float(p.codes[id.x]).x);\n"
    "}\n";

static float value_of(uint16_t code) {
    return (float)dtype_get(DTYPE_F16, &code, 0);
}

/* Codes of every exponent and both signs, the ends of each range among them. Each gives its value,
 * the tie with the next code, and the floats on both sides of that. */
static void draw(probe *p) {
    for (int i = 0; i < COUNT; i++) {
        uint16_t code = (uint16_t)(i / 4 * 256 + i / 4 % 2 * 255);
        float value = value_of(code), next = value_of((uint16_t)(code + 1));
        float tie = (value + (isinf(next) ? copysignf(65536, next) : next)) / 2;
        const float near[] = {value, nextafterf(tie, 0), tie, nextafterf(tie, 2 * tie)};
        p->values[i] = near[i % 4];
        p->codes[i] = code;
    }
}

static bool is_nearest(uint16_t code, double value) {
    uint16_t nearest = 0;
    dtype_store(DTYPE_F16, &nearest, 0, 1, &value);
    return isnan(value) ? isnan(value_of(code)) : code == nearest;
}

static void judge(const probe *p, webgpu_device *dev) {
    dev->rounds_pairs = dev->keeps_halves = true;
    for (int i = 0; i < COUNT; i++) {
        dev->rounds_pairs &= is_nearest((uint16_t)p->pairs[i], p->values[i]) &&
                             is_nearest((uint16_t)(p->pairs[i] >> 16), p->values[COUNT - 1 - i]);
        dev->keeps_halves &= is_nearest(p->halves[i], value_of((uint16_t)p->codes[i]));
    }
}

static bool run_probe(webgpu_device *dev, buffer_range all, probe *p, tl_error *err) {
    webgpu_function *function = xcalloc(1, sizeof(*function));
    ARRAY_PUSH(&function->bindings, (webgpu_binding){0, 0, WGPU_BINDING_STORAGE, HOLDS_TENSOR, 0});
    wgpu_wgsl_source code = {{.type = WGPU_SOURCE_WGSL}, wgpu_string_of(CODE)};
    webgpu_program program = {&code, .is_trusted = true, .entry = "main"};
    command once = {COMMAND_LAUNCH, .launch = {.function = (device_function *)function,
                                               .groups = {COUNT / THREADS, 1, 1},
                                               .args = &(launch_arg){ARG_BUFFER, .range = all},
                                               .arg_count = 1}};
    bool ok = webgpu_pipeline_create(dev, &program, function, err) &&
              webgpu_write(&dev->base, all, p, err) && webgpu_run_untimed(&dev->base, once, err) &&
              webgpu_read(&dev->base, all, p, err);
    webgpu_unload(&dev->base, (device_function *)function);
    return ok;
}

bool webgpu_probe_f16(webgpu_device *dev, tl_error *err) {
    if (!dev->base.info.has_f16)
        return true;
    probe p = {0};
    draw(&p);
    wgpu_buffer buffer = webgpu_buffer_create(dev, sizeof(p), TENSOR_USAGE, err);
    bool ok =
        buffer && run_probe(dev, (buffer_range){(device_buffer *)buffer, 0, sizeof(p)}, &p, err);
    if (ok)
        judge(&p, dev);
    webgpu_buffer_release(buffer);
    return ok || error_prefix(err, "probing the conversions to f16");
}
