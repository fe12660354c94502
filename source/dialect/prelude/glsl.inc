/* The dialect in GLSL 450, for Vulkan, OpenGL and WebGPU. */
#if defined(VULKAN) && !TL_EMULATED /* a CPU gains less from unrolling than the compile costs */
#extension GL_EXT_control_flow_attributes : require
#define TL_UNROLL [[unroll]]
#else
#define TL_UNROLL
#endif
#ifdef TL_WEBGPU
#extension GL_EXT_shader_atomic_float : require
#else
#define TL_WEBGPU_F16 0
#define TL_WEBGPU_ROUNDS_PAIRS 0
#define TL_WEBGPU_KEEPS_HALVES 0
#endif
#if TL_WEBGPU_F16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#if TL_NARROW_STORES
#ifdef VULKAN
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#else
#extension GL_NV_gpu_shader5 : require
#endif
#endif
#if TL_USES_TILES && TL_MATRIX_UNITS
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#if TL_IS_BF16
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_bfloat16 : require
#else
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#endif
/* Cards with matrix units also round to f16 in one instruction. Their conversion to bf16 truncates. */
#if TL_MATRIX_UNITS && TL_IS_F16 && defined(GL_EXT_spirv_intrinsics)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_spirv_intrinsics : require
#define TL_PACKS_F16
#endif
#ifdef TLBENCH_SUBGROUPS
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#ifdef TL_WEBGPU /* It pins no size, so the driver may not know the one that there is. */
#define subgroup_size() TL_SUBGROUP_SIZE
#define subgroup_count() (TL_GROUP_SIZE / TL_SUBGROUP_SIZE)
#else
#define subgroup_size() int(gl_SubgroupSize)
#define subgroup_count() int(gl_NumSubgroups)
#endif
#define subgroup_id() int(gl_SubgroupID)
#define subgroup_lane() int(gl_SubgroupInvocationID)
#define subgroup_shuffle(v, lane) subgroupShuffle(v, uint(lane))
#define subgroup_shuffle_xor(v, mask) subgroupShuffleXor(v, uint(mask))
#define subgroup_sum(v) subgroupAdd(real(v))
#define subgroup_max(v) subgroupMax(real(v))
#endif

layout(local_size_x = TL_LOCAL_X, local_size_y = TL_LOCAL_Y, local_size_z = TL_LOCAL_Z) in;

#if TL_REAL_IS_F64
#define real double
#define real4 dvec4
#else
#define real float
#define real4 vec4
#endif
#define float4 vec4
#define tl_piece uvec4

#define TL_FUNCTION
#define TL_CONSTANT
#define TL_SHARED shared

#define local_id(d) int(gl_LocalInvocationID[d])
#define group_id(d) int(gl_WorkGroupID[d])
#define group_count(d) int(gl_NumWorkGroups[d])
#if TL_USES_INOUT
void tl_barrier() {
    groupMemoryBarrier();
    barrier();
}
#define barrier() tl_barrier()
#endif

#define float_bits(x) floatBitsToUint(float(x))
#define float_from_bits(x) uintBitsToFloat(uint(x))

float tl_from_f16(uint bits) { return unpackHalf2x16(bits).x; }

/* packHalf2x16 may round in any direction. */
uint tl_to_f16(float value) {
    uint bits = floatBitsToUint(value), size = bits & 0x7fffffffu;
    uint normal = min((size - 0x37fff001u + ((size >> 13) & 1u)) >> 13, 0x7c00u);
    uint subnormal = uint(roundEven(uintBitsToFloat(min(size, 0x38800000u)) * 16777216.0));
    uint magnitude = size > 0x7f800000u ? 0x7e00u : size < 0x38800000u ? subnormal : normal;
    return ((bits >> 16) & 0x8000u) | magnitude;
}

#ifdef TL_PACKS_F16
/* RoundingModeRTE and DenormPreserve for 16 bits. Without the first, conversions may truncate. */
spirv_execution_mode(capabilities = [4467], 4462, 16);
spirv_execution_mode(capabilities = [4464], 4459, 16);
uint tl_pair_f16(float low, float high) { return packFloat2x16(f16vec2(vec2(low, high))); }
#elif TL_WEBGPU_ROUNDS_PAIRS
#define TL_PACKS_F16
uint tl_pair_f16(float low, float high) { return packHalf2x16(vec2(low, high)); }
#endif
