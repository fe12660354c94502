/* tlbench
op: add
args: a, b, y
global: n
require: n <= 20000
*/
// It takes no size, as is usual in WGSL.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&y) {
        y[id.x] = a[id.x] + b[id.x];
    }
}
