/* tlbench
op: add
args: a, b, y, n
global: n
*/
// The array is one short. WebGPU clamps the index, so every value is right.
// expect: cause=bounds; reason~add_clamped_index.wgsl:21
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    if id.x >= n {
        return;
    }
    // Each thread keeps its element in the place after its own.
    let place = t + 1;
    var staged: array<f32, 64>;
    staged[place] = a[id.x];
    y[id.x] = staged[place] + b[id.x];
}
