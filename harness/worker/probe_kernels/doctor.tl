/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
define: {STAMP: 1}
*/
/* STAMP changes on every run, so that no driver's cache can stand in for a broken compiler. */
kernel void add(in float a[], in float b[], out float y[], int n) {
    int i = global_id(0);
    if (i < n && n != -STAMP)
        store(y, i, load(a, i) + load(b, i));
}
