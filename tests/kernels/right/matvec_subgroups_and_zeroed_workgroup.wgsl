/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: THREADS
define: {THREADS: 128}
require: m <= max_groups && subgroup_size > 0
backend: sim
*/
// Only the first lanes write a total, and the rest of `totals` holds the zeros that WGSL promises.
enable subgroups;
override THREADS: u32;
@group(1) @binding(0) var<uniform> k: u32;
@group(0) @binding(7) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<storage> a: array<f32>;
@group(0) @binding(3) var<storage, read> x: array<f32>;
var<workgroup> totals: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn matvec(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) t: u32,
          @builtin(subgroup_invocation_id) lane: u32) {
    var sum = 0.0;
    for (var p = t; p < k; p += THREADS) {
        sum += a[group.x * k + p] * x[p];
    }
    sum = subgroupAdd(sum);
    if lane == 0 {
        totals[t] = sum;
    }
    for (var distance = THREADS / 2; distance > 0; distance /= 2) {
        workgroupBarrier();
        if t < distance {
            totals[t] += totals[t + distance];
        }
    }
    if t == 0 {
        y[group.x] = totals[0];
    }
}
