/* tlbench
op: add
dtype: f16
args: a, b, y, n
global: cdiv(n, 4)
require: n >= 4
align: 8
*/
// Adds four elements at a time, and forgets those that are left over.
// expect: cause=unwritten
enable f16;
@group(0) @binding(0) var<storage, read> a: array<vec4<TLBENCH_T>>;
@group(0) @binding(1) var<storage, read> b: array<vec4<TLBENCH_T>>;
@group(0) @binding(2) var<storage, read_write> y: array<vec4<TLBENCH_T>>;
@group(0) @binding(3) var<uniform> n: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n / 4 {
        y[id.x] = a[id.x] + b[id.x];
    }
}
