/* Shaders that do on a GPU what OpenGL's own calls do badly or not at all.
 *
 * A driver is free to move a buffer to host memory when it sees it copied there, which would spoil
 * every later time. So as a precaution tensors are filled and copied by a shader. And OpenGL has
 * no way to hold its queue, so a shader spins until the host has queued the batch. */
#include "backends/opengl/device.h"

enum { THREADS = 256, MOST_GROUPS = 8192, PIECE_BYTES = 64 << 20, MOST_EXPIRIES = 3 };

static const char MOVE[] =
    "#version 430\n"
    "layout(local_size_x = 256) in;\n"
    "layout(std430, binding = 0) buffer To { uint to[]; };\n"
    "layout(std430, binding = 1) readonly buffer From { uint from[]; };\n"
    "layout(location = 0) uniform uvec4 job;\n"
    "void main() {\n"
    "    uint first = job.x, end = job.y, source = job.z, stride = gl_NumWorkGroups.x * 256u;\n"
    "    bool fills = job.w != 0u;\n"
    "    for (uint w = first / 4u + gl_GlobalInvocationID.x; 4u * w < end; w += stride) {\n"
    "        uint at = 4u * w - first + source;\n"
    "        if (fills || (4u * w >= first && 4u * w + 4u <= end && at % 4u == 0u)) {\n"
    "            to[w] = fills ? source : from[at / 4u];\n"
    "            continue;\n"
    "        }\n"
    "        uint word = to[w];\n"
    "        for (uint b = 0u; b < 4u; b++, at++)\n"
    "            if (4u * w + b >= first && 4u * w + b < end)\n"
    "                word = bitfieldInsert(word, from[at / 4u] >> 8u * (at % 4u), int(8u * b), "
    "8);\n"
    "        to[w] = word;\n"
    "    }\n"
    "}\n";

/* Bounded, for the driver may wait for the GPU while the host is still queueing. */
static const char WAIT[] =
    "#version 430\n"
    "layout(local_size_x = 1) in;\n"
    "layout(std430, binding = 0) volatile coherent buffer Gate { uint opened; uint expired; };\n"
    "void main() {\n"
    "    for (int i = 0; i < 30000; i++)\n"
    "        if (opened != 0u)\n"
    "            return;\n"
    "    expired = 1u;\n"
    "}\n";

typedef struct {
    uint32_t opened, expired;
} gate;

static bool make_program(const char *source, GLuint *program, tl_error *err) {
    GLint linked = GL_FALSE;
    char log[256] = "";
    *program = gl.CreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    gl.GetProgramiv(*program, GL_LINK_STATUS, &linked);
    gl.GetProgramInfoLog(*program, sizeof(log), NULL, log);
    return opengl_check("building the backend's own shaders", err) &&
           (linked || error_set(err, "the backend's own shader does not compile: %s", log));
}

bool opengl_service_shaders_create(opengl_device *dev, tl_error *err) {
    return dev->base.info.on_cpu ||
           (make_program(MOVE, &dev->mover, err) && make_program(WAIT, &dev->waiter, err) &&
            (dev->gate = opengl_buffer_create(dev, sizeof(gate), BUFFER_MAPPED, err)));
}

static void dispatch(GLuint groups) {
    gl.DispatchCompute(groups, 1, 1);
    gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT);
}

/* Binds the words that hold a piece, and returns the piece's first byte among them. */
static GLuint bind_piece(const opengl_device *dev, GLuint binding, buffer_range range, size_t done,
                         size_t bytes) {
    size_t first = range.offset + done, lead = first % MAX((size_t)dev->base.info.offset_align, 4);
    gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding,
                       ((const opengl_buffer *)range.buffer)->name, (GLintptr)(first - lead),
                       (GLsizeiptr)ROUND_UP(lead + bytes, 4));
    return (GLuint)lead;
}

void opengl_move(const opengl_device *dev, buffer_range to, const buffer_range *from,
                 uint32_t word) {
    /* A storage block may be as small as 16 MB, and must hold a piece's lead too. */
    size_t piece = MIN(PIECE_BYTES, (size_t)dev->base.info.max_range / 8 * 4);
    gl.UseProgram(dev->mover);
    for (size_t done = 0; done < to.bytes; done += piece) {
        size_t bytes = MIN(to.bytes - done, piece);
        GLuint first = bind_piece(dev, 0, to, done, bytes);
        GLuint source = bind_piece(dev, 1, from ? *from : to, done, bytes);
        GLuint job[] = {first, first + (GLuint)bytes, from ? source : word, !from};
        gl.Uniform4uiv(0, 1, job);
        dispatch((GLuint)MIN(bytes / 4 / THREADS + 1, MOST_GROUPS));
    }
}

bool opengl_hold(opengl_device *dev) {
    if (!dev->gate || dev->expiries >= MOST_EXPIRIES)
        return false;
    *(volatile gate *)dev->gate->mapped = (gate){0};
    gl.UseProgram(dev->waiter);
    gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, dev->gate->name, 0, sizeof(gate));
    dispatch(1);
    return true;
}

void opengl_let_go(const opengl_device *dev) {
    gl.Flush();
    (void)opengl_integer(GL_CURRENT_PROGRAM); /* a query waits for the driver's own thread */
    ((volatile gate *)dev->gate->mapped)->opened = 1;
}

bool opengl_hold_lasted(opengl_device *dev) {
    bool expired = ((volatile gate *)dev->gate->mapped)->expired;
    dev->expiries = expired ? dev->expiries + 1 : 0;
    return !expired;
}
