/* tlbench
op: add
args: a, b, y
global: n
*/
// One thread too many passes the test. A device may drop its write, or move it to any element.
// expect: cause=bounds; reason~add_relies_on_dropped_writes.wgsl:15
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x <= arrayLength(&y) {
        y[id.x] = a[id.x] + b[id.x];
    }
}
