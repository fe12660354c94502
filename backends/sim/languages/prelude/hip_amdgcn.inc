/* AMD's common built-in functions. On this target the compiler does not know their names. */
#define __SIM_GCN(name) __builtin_amdgcn_##name

/* Positions and order */

#define __SIM_GCN_AXES(name, source) \
    __SIM uint __SIM_GCN(name##_x)() { return source.x; } \
    __SIM uint __SIM_GCN(name##_y)() { return source.y; } \
    __SIM uint __SIM_GCN(name##_z)() { return source.z; }
__SIM_GCN_AXES(workitem_id, threadIdx) __SIM_GCN_AXES(workgroup_id, blockIdx)
__SIM_GCN_AXES(workgroup_size, blockDim)

#define __SIM_HINT(name) __SIM void __SIM_GCN(name)(int = 0, int = 0, int = 0) {}
__SIM_HINT(sched_barrier) __SIM_HINT(sched_group_barrier) __SIM_HINT(iglp_opt) __SIM_HINT(s_setprio)
__SIM_HINT(s_sleep) __SIM_HINT(s_nop)
__SIM void __builtin_amdgcn_wave_barrier() { __sim::subgroup_barrier(); }
__SIM void __builtin_amdgcn_s_barrier() { __SIM_DO("sim.barrier.shared;"); }
__SIM void __builtin_amdgcn_s_waitcnt(int) { __sim::fence(true); }
/* The scopes are "wavefront", "workgroup", "agent" and "". */
__SIM void __builtin_amdgcn_fence(int order, const char *scope, const char * = 0, const char * = 0) {
    __sim::release(order, scope[0] == 'w');
    __sim::acquire(order, scope[0] == 'w');
}

/* Across lanes */

namespace __sim {
/* What hardware gives for a lane that does not take part is defined here. */
template <class T> __SIM T shuffle_or(T value, int from, T otherwise) {
    u64 present = active();
    bool is_there = u32(from) < wavefront() && present >> from & 1;
    T found = shuffle(value, is_there ? from : lane());
    return is_there ? found : otherwise;
}

/* The lane that a DPP control reads, or -1. Rows have 16 lanes. */
__SIM int dpp_source(int control) {
    int self = lane(), row = self & ~15, column = self & 15, n = control & 15;
    if (control < 0x100) return (self & ~3) | (control >> 2 * (self & 3) & 3);
    if (control < 0x110) return column + n < 16 ? self + n : -1;
    if (control < 0x120) return column >= n ? self - n : -1;
    if (control < 0x130) return row | ((column - n) & 15);
    if (control == 0x130) return self + 1;
    if (control == 0x134) return (self + 1) % __sim::wavefront();
    if (control == 0x138) return self - 1;
    if (control == 0x13c) return (self + __sim::wavefront() - 1) % __sim::wavefront();
    if (control == 0x140) return self ^ 15;
    if (control == 0x141) return self ^ 7;
    if (control == 0x142) return row - 1;
    if (control == 0x143) return self >= 32 ? 31 : -1;
    if (control >> 4 == 0x15) return row | n;
    if (control >> 4 == 0x16) return self ^ n;
    __SIM_LACKS("this DPP control");
    return -1;
}
} // namespace __sim

__SIM __sim::u64 __builtin_amdgcn_read_exec() { return __sim::active(); }
__SIM uint __builtin_amdgcn_read_exec_lo() { return __sim::active(); }
__SIM uint __builtin_amdgcn_read_exec_hi() { return __sim::active() >> 32; }
__SIM uint __builtin_amdgcn_ballot_w32(bool vote) { return __ballot(vote); }
__SIM __sim::u64 __builtin_amdgcn_ballot_w64(bool vote) { return __ballot(vote); }
__SIM uint __builtin_amdgcn_mbcnt_lo(uint mask, uint add) { return __popc(mask & __lanemask_lt()) + add; }
__SIM uint __builtin_amdgcn_mbcnt_hi(uint mask, uint add) { return __popc(mask & __lanemask_lt() >> 32) + add; }
__SIM_LAZY int __builtin_amdgcn_readfirstlane(int x) { return __sim::shuffle(x, __sim::first_active()); }
__SIM_LAZY int __builtin_amdgcn_readlane(int x, int from) { return __sim::shuffled(x, from); }
__SIM_LAZY int __builtin_amdgcn_ds_bpermute(int address, int x) {
    return __sim::shuffle_or(x, address >> 2 & (__sim::wavefront() - 1), 0);
}
__SIM_LAZY int __builtin_amdgcn_ds_permute(int address, int x) {
    int received = 0;
    for (__sim::u64 rest = __sim::active(); rest; rest &= rest - 1) {
        int from = __builtin_ctzll(rest), to = __sim::shuffle(address, from) >> 2 & (__sim::wavefront() - 1);
        int sent = __sim::shuffle(x, from);
        received = to == __lane_id() ? sent : received;
    }
    return received;
}
__SIM_LAZY int __builtin_amdgcn_ds_swizzle(int x, int pattern) {
    int self = __lane_id(), mixed = ((self & pattern) | pattern >> 5) ^ pattern >> 10;
    if (pattern >= 0xc000)
        __SIM_LACKS("the rotating and FFT modes of ds_swizzle");
    return __sim::shuffle_or(x, pattern & 0x8000 ? __sim::dpp_source(pattern & 255) : (self & 32) | (mixed & 31), 0);
}
template <class T>
__SIM T __builtin_amdgcn_update_dpp(__sim::same<T> old, T x, int control, int rows, int banks, bool zeroes) {
    T found = __sim::shuffle_or(x, __sim::dpp_source(control), zeroes ? T() : old);
    return rows >> (__lane_id() >> 4) & banks >> (__lane_id() >> 2 & 3) & 1 ? found : old;
}
template <class T> __SIM T __builtin_amdgcn_mov_dpp(T x, int control, int rows, int banks, bool zeroes) {
    uint unset;
    asm("sim.unset.b32 %0;" : "=r"(unset));
    return __builtin_amdgcn_update_dpp(__sim::as<T>(__sim::word<T>(unset)), x, control, rows, banks, zeroes);
}
#define __SIM_PERMLANE(name, other_row) \
    __SIM_LAZY uint __SIM_GCN(name)(uint old, uint x, uint low, uint high, bool, bool zeroes) { \
        int self = __lane_id(), column = (__sim::u64(high) << 32 | low) >> 4 * (self & 15) & 15; \
        return __sim::shuffle_or(x, ((self & ~15) ^ other_row) | column, zeroes ? 0 : old); \
    }
__SIM_PERMLANE(permlane16, 0) __SIM_PERMLANE(permlanex16, 16)
__SIM_LAZY int __hip_ds_bpermute(int address, int x) { return __builtin_amdgcn_ds_bpermute(address, x); }
__SIM_LAZY float __hip_ds_bpermutef(int address, float x) {
    return __int_as_float(__builtin_amdgcn_ds_bpermute(address, __float_as_int(x)));
}
#define __hip_ds_swizzle __builtin_amdgcn_ds_swizzle
#define __hip_ds_swizzlef(x, pattern) __int_as_float(__hip_ds_swizzle(__float_as_int(x), pattern))
#define __hip_move_dpp __builtin_amdgcn_mov_dpp

/* Arithmetic */

#define __SIM_DOT(name, T, BITS, is_signed) \
    __SIM_LAZY T __SIM_GCN(name)(T a, T b, T sum, bool clamps) { \
        __sim::s64 exact = __sim::packed_dot<BITS>(a, is_signed, b, is_signed) + sum; \
        return clamps ? __sim::saturate<T>(exact) : T(exact); \
    }
__SIM_DOT(sdot4, int, 8, true) __SIM_DOT(udot4, uint, 8, false)
__SIM_DOT(sdot8, int, 4, true) __SIM_DOT(udot8, uint, 4, false)
#define __SIM_MIXED_DOT(name, BITS) \
    __SIM_LAZY int __SIM_GCN(name)(bool a_signed, int a, bool b_signed, int b, int sum, bool clamps) { \
        __sim::s64 exact = __sim::packed_dot<BITS>(a, a_signed, b, b_signed) + sum; \
        return clamps ? __sim::saturate<int>(exact) : int(exact); \
    }
__SIM_MIXED_DOT(sudot4, 8) __SIM_MIXED_DOT(sudot8, 4)
template <class V> __SIM int __builtin_amdgcn_sdot2(V a, V b, int sum, bool clamps) {
    __sim::s64 exact = __sim::packed_dot<16>(__sim::bits(a), true, __sim::bits(b), true) + sum;
    return clamps ? __sim::saturate<int>(exact) : int(exact);
}
template <class A, class B> __SIM float __builtin_amdgcn_fdot2(A a, B b, float sum, bool clamps) {
    auto x = __sim::as<__half2>(a), y = __sim::as<__half2>(b);
    sum = __builtin_fmaf(x.y, y.y, __builtin_fmaf(x.x, y.x, sum));
    return clamps ? __SIM_UNIT(sum) : sum;
}
#define __ockl_fdot2 __builtin_amdgcn_fdot2
#define __ockl_sdot4(a, b, ...) __builtin_amdgcn_sdot4(__sim::bits(a), __sim::bits(b), __VA_ARGS__)

/* Selectors 8 to 11 spread a sign, 12 gives 0 and the rest 255. */
__SIM_LAZY uint __builtin_amdgcn_perm(uint high, uint low, uint selectors) {
    uint control = 0, zeros = 0, ones = 0;
    __SIM_UNROLL for (int i = 0; i < 4; i++) {
        uint s = selectors >> 8 * i & 255;
        control |= (s < 8 ? s : 9 + 2 * (s & 3)) << 4 * i;
        zeros |= (s == 12 ? 255u : 0) << 8 * i;
        ones |= (s > 12 ? 255u : 0) << 8 * i;
    }
    return (__nvvm_prmt(low, high, control) & ~zeros) | ones;
}
__SIM uint __builtin_amdgcn_alignbit(uint high, uint low, uint n) { return __funnelshift_r(low, high, n); }
__SIM uint __builtin_amdgcn_alignbyte(uint high, uint low, uint n) { return __funnelshift_r(low, high, 8 * n); }
__SIM uint __builtin_amdgcn_ubfe(uint x, uint at, uint n) { return __bitextract_u32(x, at, n); }
__SIM uint __builtin_amdgcn_sbfe(int x, uint at, uint n) {
    return n & 31 ? x >> (at & 31) << (-n & 31) >> (-n & 31) : 0;
}
__SIM_DEVICE float __builtin_amdgcn_rcpf(float x) { return 1 / x; }
__SIM_DEVICE double __builtin_amdgcn_rcp(double x) { return 1 / x; }
__SIM_DEVICE float __builtin_amdgcn_rsqf(float x) { return 1 / sqrtf(x); }
__SIM_DEVICE float __builtin_amdgcn_sqrtf(float x) { return sqrtf(x); }
__SIM_DEVICE float __builtin_amdgcn_exp2f(float x) { return exp2f(x); }
__SIM_DEVICE float __builtin_amdgcn_logf(float x) { return log2f(x); }
__SIM_DEVICE float __builtin_amdgcn_ldexpf(float x, int n) { return ldexpf(x, n); }
__SIM_LAZY float __builtin_amdgcn_sinf(float turns) { return __sim::sinpi(2 * turns); }
__SIM_LAZY float __builtin_amdgcn_cosf(float turns) { return __sim::cospi(2 * turns); }
__SIM_DEVICE float __builtin_amdgcn_fmed3f(float a, float b, float c) {
    return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}
template <class T = float> __SIM __sim::vec<_Float16, 2> __builtin_amdgcn_cvt_pkrtz(__sim::same<T> x, __sim::same<T> y) {
    return {__sim::to_real<_Float16, __sim::TOWARDS_ZERO>(x), __sim::to_real<_Float16, __sim::TOWARDS_ZERO>(y)};
}

/* Eight-bit floats. The instructions use the FNUZ formats, as a gfx942's do. */

namespace __sim {
struct fp8_format {
    bool is_e5m2, is_fnuz;

    __SIM int digits() const { return is_e5m2 ? 2 : 3; }
    __SIM int bias() const { return (is_e5m2 ? 15 : 7) + is_fnuz; }
    __SIM u32 last() const { return is_fnuz ? 0x7f : is_e5m2 ? 0x7b : 0x7e; }
    __SIM float decode(u8 code) const {
        u32 size = code & 0x7f;
        float value = __uint_as_float(size << (23 - digits())) * __uint_as_float((254 - bias()) << 23);
        value = size <= last() ? value : is_e5m2 && size == 0x7c ? INFINITY : NAN;
        return is_fnuz && code == 0x80 ? NAN : code & 0x80 ? -value : value;
    }
    __SIM u8 encode(double x, bool saturates) const {
        u64 bits = __double_as_longlong(x);
        u32 sign = bits >> 56 & 0x80, not_a_number = is_fnuz ? 0x80 : sign | 0x7f;
        int exponent = int(bits >> 52 & 2047) - 1023;
        exponent = exponent < 1 - bias() ? 1 - bias() : exponent > 32 ? 32 : exponent;
        double steps = __builtin_fabs(x) * __longlong_as_double(u64(1023 + digits() - exponent) << 52);
        u32 size = ((exponent + bias() - 1) << digits()) + u32(__builtin_rint(__builtin_fmin(steps, 256)));
        if (x != x || (is_fnuz && __builtin_isinf(x)))
            return not_a_number;
        if (size > last())
            return saturates ? sign | last() : is_e5m2 && !is_fnuz ? sign | 0x7c : not_a_number;
        return is_fnuz && !size ? 0 : sign | size;
    }
};
} // namespace __sim

#define __SIM_GCN_FP8(name, is_e5m2) \
    __SIM float __SIM_GCN(cvt_f32_##name)(int codes, int byte) { \
        return __sim::fp8_format{is_e5m2, true}.decode(codes >> 8 * byte); \
    } \
    __SIM __sim::vec<float, 2> __SIM_GCN(cvt_pk_f32_##name)(int codes, bool high) { \
        return {__SIM_GCN(cvt_f32_##name)(codes, 2 * high), __SIM_GCN(cvt_f32_##name)(codes, 2 * high + 1)}; \
    } \
    __SIM int __SIM_GCN(cvt_pk_##name##_f32)(float x, float y, int old, bool high) { \
        __sim::fp8_format format{is_e5m2, true}; \
        uint codes = format.encode(x, false) | format.encode(y, false) << 8; \
        return high ? (old & 0xffff) | codes << 16 : (old & 0xffff0000) | codes; \
    }
__SIM_GCN_FP8(fp8, false) __SIM_GCN_FP8(bf8, true)
