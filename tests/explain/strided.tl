/* tlbench
op: add
args: a, b, y, n
groups: n / 2048
local: 128
require: n % 2048 == 0
define: {SLOW: 1}
*/
// finds uncoalesced at --set n=4096
kernel void add(in T a[], in T b[], out T y[], int n) {
    for (int k = 0; k < 16; k++) {
        int i = SLOW == 1 ? global_id(0) * 16 + k : k * (n / 16) + global_id(0);
        store(y, i, load(a, i) + load(b, i)); // planted
    }
}
