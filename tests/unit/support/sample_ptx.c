#include "tests/unit/support/sample_ptx.h"

#include <stddef.h>

static const char ORDINARY[] =
    ".version 8.5\n"
    ".target sm_90a\n"
    ".address_size 64\n"
    ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);\n"
    ".const .align 4 .f32 t[2] = {0f3F800000, -1.5e-3};\n"
    ".global .u64 g = generic(t)+4;\n"
    ".extern .shared .align 16 .b8 d[];\n"
    ".pragma \"sim.array t table 4\";\n"
    ".func (.param .b32 r) f(.param .b16 a) { .reg .b16 %h; .reg .f32 %x;\n"
    "ld.param.b16 %h, [a]; cvt.f32.f16 %x, %h; st.param.f32 [r], %x; ret; }\n"
    ".visible .entry k(.param .u64 p, .param .align 8 .b8 s[16]) .maxntid 64, 1, 1 {\n"
    ".local .align 8 .b8 __local_depot0[16]; .shared .f32 u[32];\n"
    ".reg .pred %p<3>; .reg .b16 %h; .reg .b32 %r<6>; .reg .b64 %d<4>;\n"
    ".loc 1 2 3\n"
    "mov.u64 %d0, __local_depot0; add.u64 %d1, %d0, 8; mov.u32 %r0, %tid.x;\n"
    "ld.param.u64 %d2, [p]; ld.global.v2.u16 {%h, %h}, [%d2+2*2]; st.local.u8 [%d1+1], %h;\n"
    "L: .loc 1 4 1, function_name n, inlined_at 1 2 3\n"
    "{ .param .b16 a; .param .b32 r; st.param.b16 [a], %h; call.uni (r), f, (a);\n"
    "ld.param.b32 %r1, [r]; }\n"
    "shfl.sync.down.b32 %r2|%p1, %r1, 1, 31, -1; setp.lt.and.s32 %p0|%p2, %r2, 7, !%p1;\n"
    "@!%p0 bra L; T: .branchtargets L, E; brx.idx %r0, T;\n"
    "E: atom.shared.add.f32 %r3, [u+4], %r1; mov.b64 {%r4, %r5}, %d2; bar.sync 0; ret; }\n"
    ".file 1 \"k.cu\"\n"
    ".section .debug_abbrev { .b8 1,52,0,3,8,73,19,2,10,0,0, 2,36,0,11,11,0,0, 0 }\n"
    ".section .debug_info { .b32 0 .b16 2 .b32 .debug_abbrev .b8 8, 2,4, 1,118,0 .b32 11\n"
    ".b8 11,3 .b64 __local_depot0 .b8 35,8 }\n";

static const char WITH_MATRICES[] =
    ".version 8.5\n"
    ".target sm_90a\n"
    ".address_size 64\n"
    ".entry k(.param .u64 p) .reqnctapercluster 2 { .shared .align 128 .b8 s[1024];\n"
    ".reg .pred %p; .reg .b16 %h; .reg .b32 %r<9>; .reg .f32 %f<8>; .reg .b64 %d;\n"
    "ld.param.u64 %d, [p]; mov.u32 %r0, s; mbarrier.init.shared.b64 [%r0], 1;\n"
    "cp.async.ca.shared.global [%r0+16], [%d], 16, %r1; cp.async.wait_group 0;\n"
    "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes\n"
    "[%r0], [%d, {%r1, %r2}], [s+8]; mbarrier.try_wait.parity.shared.b64 %p, [%r0], 0;\n"
    "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%r0], 1, %d;\n"
    "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%r1, %r2, %r3, %r4}, [%r0];\n"
    "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3},\n"
    "{%r1, %r2, %r3, %r4}, {%r5, %r6}, {%f0, %f1, %f2, %f3};\n"
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%f0, %f1, %f2, %f3}, %d, %d, %p, 1, 1, "
    "0, 1;\n"
    "wmma.load.c.sync.aligned.row.m16n16k16.global.f16 {%r1, %r2, %r3, %r4}, [%d], 16;\n"
    "cvt.rn.satfinite.e4m3x2.f32 %h, %f0, %f1; fma.rn.relu.f16x2 %r1, %r1, %r2, %r3;\n"
    "madc.hi.cc.u32 %r1, %r2, %r3, %r4; cvt.pack.sat.s8.s32.b32 %r1, %r2, %r3, %r4;\n"
    "sim.reduce.max.f32 %f0, %f1, 0; sim.index.s32 %r1, 4, \"x\"; bar.red.or.pred %p, 0, %p; }\n";

const char *const SAMPLE_PTX[] = {ORDINARY, WITH_MATRICES, NULL};
