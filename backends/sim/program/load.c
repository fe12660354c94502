/* From PTX text to a program: the entry's statements in turn, with every call inlined. */
#include "backends/sim/instructions/decode.h"
#include "backends/sim/instructions/moves.h"
#include "backends/sim/program/layout.h"
#include "backends/sim/program/registers.h"
#include "backends/sim/program/subscripts.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 1 << 21, DEEPEST_RECURSION = 6, DEEPEST_CALL = 200, MOST_SCOPES = 256 };
enum { DEEPEST_POINTER_CALL = 2 };

static void lower_body(builder *b);

static bool is_too_large(const builder *b) {
    return b->out->code.count > MOST_INSTRUCTIONS || b->private_bytes > MOST_PRIVATE_BYTES;
}

static void count_assignments(call_frame *frame, const ptx_operand *result) {
    if (result->variable && result->variable->space == SPACE_REGISTER)
        frame->assignments[result->number] = frame->assignments[result->number] ? 2 : 1;
    for (size_t i = 0; result->form == WRITTEN_LIST && i < result->count; i++)
        count_assignments(frame, &result->items[i]);
}

static call_frame frame_open(builder *b, const ptx_function *function) {
    call_frame frame = {.function = function,
                        .caller = b->frame,
                        .registers = xcalloc(function->register_count, sizeof(uint32_t)),
                        .assignments = xcalloc(function->register_count, 1),
                        .storage = xcalloc(function->variable_count, sizeof(private_place)),
                        .first_label = b->label_count,
                        .end_label = b->label_count + (uint32_t)function->labels.count,
                        .trail = {.call = b->place, .current = b->place}};
    b->label_count = frame.end_label + 1;
    for (size_t i = 0; i < function->statements.count; i++)
        if (function->statements.items[i].operand_count)
            count_assignments(&frame, function->statements.items[i].operands);
    return frame;
}

static void frame_close(call_frame *frame) {
    free(frame->registers);
    free(frame->assignments);
    free(frame->storage);
    number_map_free(&frame->pointers);
    number_map_free(&frame->subscripted);
    number_map_free(&frame->trail.latest);
}

/* A parameter in memory is the caller's own variable; one in a register is copied or shared. */
static void bind(builder *b, call_frame *callee, const variable_list *formal,
                 const ptx_operand *actual, bool are_results) {
    b->is_lacking |= formal->count != (actual ? written_count(actual) : 0);
    for (size_t i = 0; i < formal->count && !b->is_lacking; i++) {
        const ptx_variable *param = formal->items[i];
        const ptx_operand *given = written_item(b, actual, i);
        if (param->space == SPACE_REGISTER) {
            int bits = TYPES[param->type].bits;
            operand own = are_results ? result_of(b, given, param->type) : new_register(b, bits);
            if (!are_results)
                emit_move(b, own, source_of(b, given, param->type));
            b->is_lacking |= own.bits != bits;
            callee->registers[param->number] = own.slot + 1;
            callee->assignments[param->number] = 2;
        } else if (given->variable && given->variable->space == SPACE_PARAM) {
            callee->storage[param->number] = private_place_of(b, given);
            b->is_lacking |= !callee->storage[param->number].is_known;
        } else {
            private_place own = callee->storage[param->number] = private_allocate(b, param);
            b->is_lacking |= are_results || param->bytes > 8;
            emit_move(b, private_word(own.offset, MAX(TYPES[param->type].bits, 32)),
                      source_of(b, given, param->type));
        }
    }
}

static bool is_too_deep(const builder *b, const ptx_function *function) {
    int depth = 0, repeats = 0;
    for (const call_frame *frame = b->frame; frame; frame = frame->caller, depth++)
        repeats += frame->function == function;
    return repeats >= DEEPEST_RECURSION || depth >= DEEPEST_CALL;
}

static void inline_call(builder *b, const ptx_function *function, const ptx_operand *results,
                        const ptx_operand *args) {
    uint32_t private_top = b->private_top;
    size_t first = b->out->code.count;
    call_frame callee = frame_open(b, function);
    if (b->guard.bits) {
        b->guard_flip = ~b->guard_flip;
        emit_branch(b, callee.end_label);
        b->guard = (operand){0};
    }
    bind(b, &callee, &function->results, results, true);
    bind(b, &callee, &function->params, args, false);
    if (b->is_lacking) {
        b->out->code.count = first;
        emit_lacking(b, "this call");
    } else {
        b->frame = &callee;
        lower_body(b);
        b->frame = callee.caller;
    }
    b->private_top = private_top;
    frame_close(&callee);
}

static void call(builder *b, const ptx_function *function, const ptx_operand *results,
                 const ptx_operand *args) {
    if (!function->has_body)
        decode_library_call(b, function->name, results, args);
    else if (is_too_deep(b, function))
        emit_lacking(b, "recursion this deep");
    else
        inline_call(b, function, results, args);
}

static bool fits(const variable_list *formal, const ptx_operand *actual) {
    bool ok = formal->count == (actual ? actual->count : 0);
    for (size_t i = 0; ok && i < formal->count; i++)
        ok = !actual->items[i].variable ||
             actual->items[i].variable->bytes == formal->items[i]->bytes;
    return ok;
}

/* Tries each function that the pointer could name. That multiplies the code, hence the limit. */
static void call_through(builder *b, const ptx_operand *pointer, const ptx_operand *results,
                         const ptx_operand *args) {
    const ptx_statement *statement = b->statement;
    uint32_t place = b->place, end = new_label(b);
    if (b->guard.bits) {
        b->guard_flip = ~b->guard_flip;
        emit_branch(b, end);
    }
    bool may_nest = b->pointer_calls++ < DEEPEST_POINTER_CALL;
    FOR_EACH (name, b->module->pointed_to) {
        const ptx_function *function = ptx_find_function(b->module, name);
        if (!may_nest || function->is_entry || !fits(&function->results, results) ||
            !fits(&function->params, args))
            continue;
        uint32_t next = new_label(b);
        decode_begin(b, statement);
        b->place = place;
        b->guard = (operand){0};
        b->guard = COMPUTED(b, 32,
                            OPERANDS(source_of(b, pointer, TYPE_U64),
                                     constant(b, ptx_function_address(b->module, name), 64)),
                            "eq_u64");
        b->guard_flip = UINT32_MAX;
        emit_branch(b, next);
        b->guard = (operand){0};
        call(b, function, results, args);
        b->guard = (operand){0};
        emit_branch(b, end);
        emit_label(b, next);
    }
    b->pointer_calls--;
    b->place = place;
    b->guard = (operand){0};
    emit_lacking(b, may_nest ? "the function that this pointer names, if it names one"
                             : "calls through pointers that nest this deep");
    emit_label(b, end);
}

static void lower_call(builder *b) {
    size_t name = written(b, 0)->form == WRITTEN_LIST;
    const ptx_operand *results = name ? written(b, 0) : NULL, *callee = written(b, name);
    const ptx_operand *args = name + 1 < b->statement->operand_count ? written(b, name + 1) : NULL;
    const ptx_function *function = callee->name ? ptx_find_function(b->module, callee->name) : NULL;
    if (callee->variable) /* the last operand is a prototype */
        call_through(b, callee, results, args && args->form == WRITTEN_LIST ? args : NULL);
    else if (function)
        call(b, function, results, args);
    else
        emit_lacking(b, "this call");
}

static void lower_variable(builder *b, const ptx_variable *variable) {
    if (variable->space != SPACE_LOCAL && variable->space != SPACE_PARAM)
        return;
    private_place place = b->frame->storage[variable->number] = private_allocate(b, variable);
    b->guard = (operand){0};
    if (variable->space == SPACE_LOCAL && (b->frame->caller || b->private_top < b->private_bytes))
        emit_forgetting(b, place); /* its room has been another variable's */
}

static void lower_instruction(builder *b, const ptx_statement *statement) {
    call_frame *frame = b->frame;
    b->place = b->module->files.count
                   ? frame->trail.current
                   : place_in_ptx(&b->places, b->out, statement->line, frame->trail.call);
    decode_begin(b, statement);
    subscripts_follow(b);
    if (string_equal(b->opcode, "call"))
        lower_call(b);
    else
        decode_statement(b);
}

static void lower_body(builder *b) {
    call_frame *frame = b->frame;
    const ptx_function *function = frame->function;
    uint32_t tops[MOST_SCOPES], depth = 0;
    for (size_t i = 0; i < function->statements.count && !is_too_large(b); i++) {
        const ptx_statement *statement = &function->statements.items[i];
        switch (statement->kind) {
        case STATEMENT_INSTRUCTION: lower_instruction(b, statement); break;
        case STATEMENT_LABEL: emit_label(b, frame->first_label + statement->label); break;
        case STATEMENT_VARIABLE: lower_variable(b, statement->variable); break;
        case STATEMENT_OPEN: tops[depth++] = b->private_top; break;
        case STATEMENT_CLOSE: b->private_top = depth ? tops[--depth] : b->private_top; break;
        case STATEMENT_POSITION:
            frame->position = statement->position.line ? statement->position : frame->position;
            place_trail_follow(&frame->trail, &b->places, b->out, statement);
            break;
        case STATEMENT_TARGETS: break;
        }
    }
    emit_label(b, frame->end_label);
}

/* The dynamic shared memory follows the static, so its address is known only at the end. */
static void reserve_dynamic_shared(builder *b) {
    ARRAY_PUSH(&b->out->shared,
               (program_array){"the dynamic shared memory", .space = SPACE_SHARED});
    ARRAY_PUSH(&b->out->constants, 0);
    ARRAY_PUSH(&b->out->constants, 0);
    b->dynamic_shared = (operand){.bits = 64, .area = AREA_CONSTANT};
    b->dynamic_shared_align = 16;
}

static bool place_dynamic_shared(builder *b, tl_error *err) {
    program *p = b->out;
    p->dynamic_shared_start = ROUND_UP(p->static_shared_end, b->dynamic_shared_align);
    p->shared.items[DYNAMIC_SHARED_ARRAY].address = p->constants.items[0] =
        shared_address(DYNAMIC_SHARED_ARRAY, p->dynamic_shared_start);
    if (p->dynamic_shared_start >> SHARED_OFFSET_BITS)
        return error_set_kind(err, ERROR_UNSUPPORTED, "it has more shared memory than any GPU");
    return p->shared.count <= MOST_SHARED_ARRAYS ||
           error_set_kind(err, ERROR_UNSUPPORTED, "the simulator takes at most %d shared arrays",
                          MOST_SHARED_ARRAYS);
}

static bool lower_entry(builder *b, const ptx_function *entry, tl_error *err) {
    program *p = b->out;
    reserve_dynamic_shared(b);
    b->carry = new_register(b, 32);
    FOR_EACH (param, entry->params)
        variable_index(b, param);
    p->param_count = entry->params.count;
    for (int axis = 0; axis < 3; axis++)
        p->cluster[axis] = MAX(entry->cluster[axis], 1);
    call_frame frame = frame_open(b, entry);
    b->frame = &frame;
    lower_body(b);
    b->guard = (operand){0};
    emit(b, RUN_EXIT, NO_OPERANDS, NO_OPERANDS);
    b->frame = NULL;
    frame_close(&frame);
    if (is_too_large(b))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the simulator takes at most %d instructions, with calls inlined, "
                              "and %d KiB of private memory",
                              MOST_INSTRUCTIONS, MOST_PRIVATE_BYTES >> 10);
    subscripts_finish(b);
    program_lay_out(p, b->label_count);
    program_allot_rows(p, b->register_rows.items, b->register_rows.count, b->private_bytes);
    return place_dynamic_shared(b, err);
}

static program *build(const ptx_module *module, const program_request *request, tl_error *err) {
    const ptx_function *entry = ptx_find_function(module, request->entry);
    if (!entry || !entry->is_entry || !entry->has_body) {
        error_record(err, ERROR_BUILD, "the PTX has no kernel '%s'", request->entry);
        return NULL;
    }
    program *p = xmalloc(sizeof(*p));
    *p = (program){.grid_workspace = NO_VARIABLE,
                   .static_shared_end = FIRST_SHARED_OFFSET,
                   .subgroup_size = module->lanes ? module->lanes : request->subgroup_size,
                   .ptx_version = module->version,
                   .is_debug_build = module->is_debug_build,
                   .is_lockstep = request->is_lockstep,
                   .declares_coherence = request->declares_coherence,
                   .needs_all_at_barriers = request->needs_all_at_barriers,
                   .takes_whole_words = request->takes_whole_words};
    ARRAY_PUSH(&p->places, (source_place){.file = arena_string(&p->pool, request->path)});
    builder b = {.out = p, .module = module, .places = {module, .path = request->path}};
    if (!lower_entry(&b, entry, err)) {
        program_free(p);
        p = NULL;
    }
    free(b.register_rows.items);
    number_map_free(&b.places.known);
    number_map_free(&b.constants);
    number_map_free(&b.arrays);
    arena_free(&b.scratch);
    return p;
}

program *program_load(const program_request *request, tl_error *err) {
    ptx_module module;
    program *p = ptx_parse(request->ptx, &module, err) ? build(&module, request, err) : NULL;
    ptx_module_free(&module);
    return p;
}

void program_free(program *p) {
    if (!p)
        return;
    free(p->code.items);
    free(p->places.items);
    free(p->variables.items);
    free(p->shared.items);
    free(p->privates.items);
    free(p->constants.items);
    free(p->specials.items);
    number_map_free(&p->habits);
    arena_free(&p->pool);
    free(p);
}
