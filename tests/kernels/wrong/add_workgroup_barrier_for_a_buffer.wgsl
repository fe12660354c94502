/* tlbench
op: add
args: a, b, y, n
global: n
*/
// workgroupBarrier orders only workgroup variables. This needs storageBarrier.
// expect: cause=race; reason~barrier between them that does not cover
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n {
        y[id.x] = a[id.x];
    }
    workgroupBarrier();
    let mirrored = id.x ^ 63;
    if mirrored < n {
        y[mirrored] += b[mirrored];
    }
}
