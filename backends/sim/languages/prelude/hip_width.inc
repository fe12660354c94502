/* What depends on the wavefront's width, __SIM_LANES: the card is a gfx942 or a gfx1100. It follows
 * hip_runtime.inc, which can thus be precompiled once for both. */
#define __AMDGCN_WAVEFRONT_SIZE __SIM_LANES
#define __AMDGCN_WAVEFRONT_SIZE__ __SIM_LANES
#if __SIM_LANES == 64
#define __gfx942__ 1
#define __GFX9__ 1
#else
#define __gfx1100__ 1
#define __GFX11__ 1
#endif
#define __builtin_amdgcn_wavefrontsize() unsigned(__SIM_LANES)

constexpr int warpSize = __SIM_LANES;
__SIM int __sim::wavefront() { return __SIM_LANES; }
