#include "harness/worker/launch_args.h"

enum { LEAST_ALIGN = 256 };
_Static_assert((int)MAX_STRUCT_BYTES <= (int)MAX_BLOCK_BYTES, "a backend has room for all structs");

typedef struct {
    device *dev;
    const guarded_buffer *buffers;
    size_t copy;
    const job_stage *stage;
    launch_args *out;
    size_t pointed_at_used;
} maker;

static void store_scalar(const job_arg *scalar, void *to) {
    double real = number_value(scalar->value);
    if (DTYPES[scalar->type].is_float)
        dtype_store(scalar->type, to, 0, 1, &real);
    else
        dtype_set_bits(scalar->type, to, 0, (uint64_t)scalar->value.integer);
}

static const arg_block *make_block(const maker *m, const job_arg *members, size_t count,
                                   size_t size) {
    arg_block *block = arena_alloc(&m->out->memory, 1, sizeof(*block));
    arg_patch *patches = arena_alloc(&m->out->memory, count, sizeof(*patches));
    char *bytes = arena_alloc(&m->out->memory, size, 1);
    *block = (arg_block){bytes, size, patches, 0};
    for (const job_arg *member = members; member < members + count; member++) {
        bool is_map = member->kind == HEADER_ARG_TENSOR_MAP;
        if (member->kind == HEADER_ARG_SCALAR)
            store_scalar(member, bytes + member->offset);
        if (member->kind == HEADER_ARG_BUFFER || is_map)
            patches[block->patch_count++] =
                (arg_patch){member->offset, guarded_argument(&m->buffers[member->buffer], m->copy),
                            member->displacement, is_map ? &m->stage->maps[member->map] : NULL};
    }
    return block;
}

static launch_arg make_scalar(const maker *m, const job_arg *arg) {
    const dtype_info *type = &DTYPES[arg->type];
    scalar_passing passing = m->stage->passing;
    double real = number_value(arg->value);
    launch_arg half = {.kind = ARG_F16};
    switch (arg->type) {
    case DTYPE_F16: store_scalar(arg, &half.f16); return half;
    case DTYPE_F32: return (launch_arg){ARG_F32, .f32 = (float)real};
    case DTYPE_F64: return (launch_arg){ARG_F64, .f64 = real};
    default: break;
    }
    if (type->bits < 32 && (type->is_float ? passing != SCALARS_WIDENED : passing == SCALARS_EXACT))
        return (launch_arg){ARG_BLOCK, .block = make_block(m, arg, 1, type->size)};
    if (type->is_float)
        return (launch_arg){ARG_F32, .f32 = (float)dtype_round(arg->type, real)};
    if (type->bits == 64 || m->stage->on_host)
        return (launch_arg){ARG_I64, .i64 = arg->value.integer};
    return (launch_arg){ARG_I32, .i32 = (int32_t)(uint32_t)arg->value.integer};
}

/* Where kernels take no addresses, the range itself starts later. */
static launch_arg make_pointer(const maker *m, const job_arg *arg) {
    buffer_range range = guarded_argument(&m->buffers[arg->buffer], m->copy);
    if (m->dev->info.has_pointers)
        return (launch_arg){ARG_BUFFER, .range = range, .displacement = arg->displacement};
    range.offset += (size_t)arg->displacement;
    range.bytes -= (size_t)arg->displacement;
    return (launch_arg){ARG_BUFFER, .range = range};
}

static size_t room_for(const device *dev, const job_arg *arg) {
    size_t align = MAX(LEAST_ALIGN, (size_t)dev->info.offset_align);
    return arg->by_pointer ? ROUND_UP((size_t)arg->size, align) : 0;
}

static bool make_struct(maker *m, const job_arg *arg, launch_arg *out, tl_error *err) {
    const backend *api = m->dev->api;
    const arg_block *block =
        make_block(m, m->stage->members + arg->first_member, arg->member_count, arg->size);
    *out = (launch_arg){ARG_BLOCK, .block = block};
    if (!arg->by_pointer)
        return true;
    buffer_range home = {m->out->pointed_at.buffer, m->pointed_at_used, block->size};
    m->pointed_at_used += room_for(m->dev, arg);
    *out = (launch_arg){ARG_BUFFER, .range = {home.buffer, home.offset, ROUND_UP(home.bytes, 16)}};
    return block->patch_count ? api->write_block(m->dev, home, block, err)
                              : api->write(m->dev, home, block->bytes, err);
}

static bool make_arg(maker *m, const job_arg *arg, launch_arg *out, tl_error *err) {
    switch (arg->kind) {
    case HEADER_ARG_STRUCT: return make_struct(m, arg, out, err);
    case HEADER_ARG_BUFFER: *out = make_pointer(m, arg); break;
    case HEADER_ARG_SCALAR: *out = make_scalar(m, arg); break;
    case HEADER_ARG_SHARED:
        *out = (launch_arg){ARG_SHARED, .shared_bytes = (size_t)MAX(arg->value.integer, 1)};
        break;
    default: *out = (launch_arg){.kind = ARG_NULL};
    }
    return true;
}

bool launch_args_make(buffer_pool *pool, const job *j, const guarded_buffer *buffers, size_t copies,
                      launch_args *out, tl_error *err) {
    maker m = {.dev = pool->dev, .buffers = buffers, .out = out};
    size_t room = 0;
    for (m.stage = j->stages; m.stage < j->stages + j->stage_count; m.stage++) {
        out->per_copy += m.stage->arg_count;
        for (size_t i = 0; i < m.stage->arg_count; i++)
            room += room_for(m.dev, &m.stage->args[i]);
    }
    if (room && !pool_take(pool, copies * room, &out->pointed_at, err))
        return false;
    launch_arg *next = out->items =
        arena_alloc(&out->memory, copies * out->per_copy, sizeof(launch_arg));
    for (; m.copy < copies; m.copy++)
        for (m.stage = j->stages; m.stage < j->stages + j->stage_count; m.stage++)
            for (size_t i = 0; i < m.stage->arg_count; i++)
                if (!make_arg(&m, &m.stage->args[i], next++, err))
                    return false;
    return true;
}

void launch_args_free(buffer_pool *pool, launch_args *args) {
    pool_discard(pool, &args->pointed_at);
    arena_free(&args->memory);
    *args = (launch_args){0};
}
