/* Specialization constants, and the expressions over them that size groups and arrays. */
#include "backends/shared/glsl/spirv.h"

static spirv_instruction type_of(const spirv_module *module, const spirv_id *constant) {
    return spirv_operand(module, constant->definition, 1)->definition;
}

static unsigned bits_of(const spirv_module *module, const spirv_id *constant) {
    uint32_t bits = spirv_word(type_of(module, constant), 2);
    return bits == 8 || bits == 16 || bits == 64 ? bits : 32;
}

static int64_t signed_value(const spirv_module *module, const spirv_id *constant) {
    unsigned spare = 64 - bits_of(module, constant);
    return (int64_t)(constant->value << spare) >> spare;
}

static const spirv_setting *find_setting(const spirv_settings *settings, uint32_t id) {
    for (size_t i = 0; i < settings->count; i++)
        if (settings->items[i].id == id)
            return &settings->items[i];
    return NULL;
}

/* The first constant with this id that is not among the three `others`, or NULL. */
static const spirv_id *find_constant(const spirv_module *module, uint32_t spec_id,
                                     const uint32_t *others) {
    for (uint32_t id = 1; id < module->bound; id++) {
        bool other = others && (id == others[0] || id == others[1] || id == others[2]);
        if (module->ids[id].has_spec_id && module->ids[id].spec_id == spec_id && !other &&
            (!others || *module->ids[id].name))
            return &module->ids[id];
    }
    return NULL;
}

static bool add_setting(const spirv_module *module, spec_constant given, spirv_settings *settings,
                        tl_error *err) {
    const spirv_id *constant = find_constant(module, given.id, NULL);
    if (!constant)
        return spec_constant_unknown(given.id, err);
    unsigned bits = bits_of(module, constant);
    uint32_t type = spirv_op(type_of(module, constant));
    spirv_setting setting = {.id = given.id, .size = bits / 8};
    if (type == SpvOpTypeFloat) {
        dtype_store(dtype_of_ieee_float((int)bits), &setting.bits, 0, 1, &given.value);
    } else if (!spec_constant_check_integer(&given, bits, err)) {
        return false;
    } else if (type == SpvOpTypeBool) {
        setting.bits = given.value != 0;
    } else {
        setting.bits = given.value < 0 ? (uint64_t)(int64_t)given.value : (uint64_t)given.value;
    }
    if (!find_setting(settings, given.id))
        ARRAY_PUSH(settings, setting);
    return true;
}

/* False for an operation that is not followed, or that has no result. */
static bool calculate(uint32_t op, uint64_t a, uint64_t b, int64_t sa, int64_t sb, uint64_t *out) {
    bool divides = op >= SpvOpUDiv && op <= SpvOpSMod;
    if (divides && (b == 0 || sa < 0 || sb < 0))
        return false;
    switch (op) {
    case SpvOpUConvert: *out = a; break;
    case SpvOpSConvert: *out = (uint64_t)sa; break;
    case SpvOpSNegate: *out = -a; break;
    case SpvOpNot: *out = ~a; break;
    case SpvOpLogicalNot: *out = !a; break;
    case SpvOpIAdd: *out = a + b; break;
    case SpvOpISub: *out = a - b; break;
    case SpvOpIMul: *out = a * b; break;
    case SpvOpUDiv:
    case SpvOpSDiv: *out = a / b; break;
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod: *out = a % b; break;
    case SpvOpShiftRightLogical: *out = a >> (b & 63); break;
    case SpvOpShiftRightArithmetic: *out = (uint64_t)(sa >> (b & 63)); break;
    case SpvOpShiftLeftLogical: *out = a << (b & 63); break;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: *out = a | b; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: *out = a & b; break;
    case SpvOpBitwiseXor: *out = a ^ b; break;
    case SpvOpLogicalEqual:
    case SpvOpIEqual: *out = a == b; break;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual: *out = a != b; break;
    case SpvOpUGreaterThan: *out = a > b; break;
    case SpvOpSGreaterThan: *out = sa > sb; break;
    case SpvOpUGreaterThanEqual: *out = a >= b; break;
    case SpvOpSGreaterThanEqual: *out = sa >= sb; break;
    case SpvOpULessThan: *out = a < b; break;
    case SpvOpSLessThan: *out = sa < sb; break;
    case SpvOpULessThanEqual: *out = a <= b; break;
    case SpvOpSLessThanEqual: *out = sa <= sb; break;
    default: return false;
    }
    return true;
}

static bool take_value(const spirv_id *id, uint64_t *out) {
    *out = id->value;
    return id->has_value;
}

static bool evaluate_operation(const spirv_module *module, spirv_instruction at, uint64_t *out) {
    uint32_t op = spirv_word(at, 3);
    const spirv_id *a = spirv_operand(module, at, 4), *b = spirv_operand(module, at, 5);
    if (op == SpvOpCompositeExtract && spirv_op(a->definition) != SpvOpSpecConstantOp)
        return take_value(spirv_operand(module, a->definition, 3 + spirv_word(at, 5)), out);
    if (op == SpvOpSelect && a->has_value)
        return take_value(a->value ? b : spirv_operand(module, at, 6), out);
    return a->has_value && (b->has_value || spirv_length(at) == 5) &&
           calculate(op, a->value, b->value, signed_value(module, a), signed_value(module, b), out);
}

static void evaluate(spirv_module *module, spirv_instruction at, const spirv_settings *settings) {
    spirv_id *constant = spirv_operand(module, at, 2);
    uint64_t value = 0;
    switch (spirv_op(at)) {
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: break;
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: value = 1; break;
    case SpvOpConstant:
    case SpvOpSpecConstant: value = spirv_word(at, 3) | (uint64_t)spirv_word(at, 4) << 32; break;
    case SpvOpSpecConstantOp:
        if (evaluate_operation(module, at, &value))
            break;
        return;
    default: return;
    }
    const spirv_setting *set =
        constant->has_spec_id ? find_setting(settings, constant->spec_id) : NULL;
    constant->value = (set ? set->bits : value) & (UINT64_MAX >> (64 - bits_of(module, constant)));
    constant->has_value = true;
}

/* The group size is given either as three numbers or as three constants. */
static void find_group_size(const spirv_module *module, uint32_t numbers[3], uint32_t ids[3]) {
    SPIRV_EACH(at, module) {
        bool is_mode = spirv_op(at) == SpvOpExecutionMode || spirv_op(at) == SpvOpExecutionModeId;
        if (!is_mode || spirv_word(at, 1) != module->entry)
            continue;
        for (uint32_t i = 0; i < 3; i++) {
            if (spirv_word(at, 2) == SpvExecutionModeLocalSize)
                numbers[i] = spirv_word(at, 3 + i);
            if (spirv_word(at, 2) == SpvExecutionModeLocalSizeId)
                ids[i] = spirv_word(at, 3 + i);
        }
    }
    for (uint32_t i = 0; i < 3 && module->workgroup_size; i++)
        ids[i] = spirv_word(spirv_find(module, module->workgroup_size)->definition, 3 + i);
}

bool spirv_specialize(spirv_module *module, const kernel_source *source, spirv_settings *settings,
                      uint32_t local[3], tl_error *err) {
    uint32_t ids[3] = {0};
    local[0] = local[1] = local[2] = 0;
    find_group_size(module, local, ids);
    for (size_t i = 0; i < source->constant_count; i++)
        if (!add_setting(module, source->constants[i], settings, err))
            return false;
    for (int i = 0; i < 3; i++) {
        const spirv_id *size = spirv_find(module, ids[i]);
        if (!ids[i] || !size->has_spec_id)
            continue;
        const spirv_id *twin = find_constant(module, size->spec_id, ids);
        uint32_t value = source->local[i] ? source->local[i]
                         : twin           ? spirv_word(twin->definition, 3)
                                          : 0;
        if (value && !add_setting(module, (spec_constant){size->spec_id, value}, settings, err))
            return false;
    }
    SPIRV_EACH(at, module) {
        evaluate(module, at, settings);
    }
    for (int i = 0; i < 3; i++) {
        if (ids[i])
            local[i] = (uint32_t)spirv_find(module, ids[i])->value;
        if (!local[i])
            return error_set_kind(err, ERROR_BUILD, "the shader's group size is 0 or missing");
    }
    return true;
}
