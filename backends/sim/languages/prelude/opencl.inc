/* What OpenCL C sources see of the device, beyond what clang declares by itself. The functions are
 * defined in opencl_builtins.inc, which is compiled apart and only as far as a kernel needs it. */
#define cl_khr_subgroup_extended_types 1
#define cl_khr_subgroup_non_uniform_vote 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_non_uniform_arithmetic 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define cl_khr_subgroup_clustered_reduce 1
#if __clang_major__ >= 15
#define cl_khr_subgroup_rotate 1
#endif
#define cl_khr_extended_bit_ops 1
#define cl_khr_integer_dot_product 1
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
#define cl_ext_float_atomics 1
#define __opencl_c_ext_fp32_global_atomic_add 1
#define __opencl_c_ext_fp32_local_atomic_add 1
#define __opencl_c_ext_fp32_global_atomic_min_max 1
#define __opencl_c_ext_fp32_local_atomic_min_max 1
#define __opencl_c_ext_fp64_global_atomic_add 1
#define __opencl_c_ext_fp64_local_atomic_add 1
#define __opencl_c_ext_fp64_global_atomic_min_max 1
#define __opencl_c_ext_fp64_local_atomic_min_max 1
#define __opencl_c_work_group_collective_functions 1
#define __opencl_c_atomic_scope_device 1
#define __opencl_c_atomic_scope_all_devices 1
#define __OPENCL_VERSION__ 300
#undef __NVPTX__
#undef __PTX__
#undef __CUDA_ARCH__

#include <opencl-c-base.h>

/* A kernel may ask for its subgroups' size as on Intel's devices, or as on Qualcomm's if its header
 * defines the macro of that extension. */
#ifdef __SIM_AS_QUALCOMM
#undef cl_intel_subgroups
#define qcom_sub_group_shuffle_xor(x, mask, width, otherwise) (sub_group_shuffle_xor)(x, mask)
#else
#define cl_intel_required_subgroup_size 1
#endif
#define qcom_reqd_sub_group_size(size) \
    intel_reqd_sub_group_size(__builtin_strcmp(size, "half") ? 128 : 64)

#define intel_sub_group_broadcast sub_group_broadcast
#define intel_sub_group_reduce_add sub_group_reduce_add
#define intel_sub_group_reduce_min sub_group_reduce_min
#define intel_sub_group_reduce_max sub_group_reduce_max
#define intel_sub_group_scan_inclusive_add sub_group_scan_inclusive_add
#define intel_sub_group_scan_inclusive_min sub_group_scan_inclusive_min
#define intel_sub_group_scan_inclusive_max sub_group_scan_inclusive_max
#define intel_sub_group_scan_exclusive_add sub_group_scan_exclusive_add
#define intel_sub_group_scan_exclusive_min sub_group_scan_exclusive_min
#define intel_sub_group_scan_exclusive_max sub_group_scan_exclusive_max

#define __SIM_BUILTIN __attribute__((overloadable))
#define __SIM_SHUFFLES(T) \
    T __SIM_BUILTIN intel_sub_group_shuffle(T, uint); \
    T __SIM_BUILTIN intel_sub_group_shuffle_xor(T, uint); \
    T __SIM_BUILTIN intel_sub_group_shuffle_down(T, T, uint); \
    T __SIM_BUILTIN intel_sub_group_shuffle_up(T, T, uint);
#define __SIM_VECTOR_SHUFFLES(T) \
    __SIM_SHUFFLES(T) __SIM_SHUFFLES(T##2) __SIM_SHUFFLES(T##3) __SIM_SHUFFLES(T##4) \
    __SIM_SHUFFLES(T##8) __SIM_SHUFFLES(T##16)
#define __SIM_BLOCK(name, T, V) \
    V __SIM_BUILTIN intel_sub_group_block_read##name(const __global T *); \
    V __SIM_BUILTIN intel_sub_group_block_read##name(const __local T *); \
    void __SIM_BUILTIN intel_sub_group_block_write##name(__global T *, V); \
    void __SIM_BUILTIN intel_sub_group_block_write##name(__local T *, V);
#define __SIM_BLOCKS(name, T) \
    __SIM_BLOCK(name, T, T) __SIM_BLOCK(name##2, T, T##2) __SIM_BLOCK(name##4, T, T##4) \
    __SIM_BLOCK(name##8, T, T##8)

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__SIM_VECTOR_SHUFFLES(float) __SIM_VECTOR_SHUFFLES(int) __SIM_VECTOR_SHUFFLES(uint)
__SIM_VECTOR_SHUFFLES(short) __SIM_VECTOR_SHUFFLES(ushort)
__SIM_SHUFFLES(char) __SIM_SHUFFLES(uchar) __SIM_SHUFFLES(long) __SIM_SHUFFLES(ulong)
__SIM_SHUFFLES(half) __SIM_SHUFFLES(double)
__SIM_BLOCKS(, uint) __SIM_BLOCKS(_ui, uint) __SIM_BLOCKS(_us, ushort) __SIM_BLOCKS(_uc, uchar)
__SIM_BLOCKS(_ul, ulong)
