/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// The load and the store are each atomic, but another group may come between them.
// expect: cause=race; reason~wgsl:21\b; reason~comes between
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: atomic<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    var sum = 0.0;
    for (var i = group.x; i < n; i += 4u) {
        sum += x[i] * x[i];
    }
    let old = bitcast<f32>(atomicLoad(&y));
    atomicStore(&y, bitcast<u32>(old + sum));
}
