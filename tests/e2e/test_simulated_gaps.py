"""The gaps of a strided tensor hold another tensor, which a kernel may read but never write."""

import pytest

SOURCE = """/* tlbench
op: softmax
args: x, y, cols, stride(x, 0), stride(y, 0)
global: rows
local: 1
*/
kernel void f(global const float *x, global float *y, int cols, int x_step, int y_step) {
    x += get_global_id(0) * x_step, y += get_global_id(0) * y_step;
    int width = get_global_id(0) + 1 < get_global_size(0) ? (cols + 3) / 4 * 4 : cols;
    float sum = 0, row[8];
    for (int c = 0; c < width; c++) row[c] = exp(x[c]);
    for (int c = 0; c < cols; c++) sum += row[c];
    for (int c = 0; c < WRITTEN; c++)
        y[c] = c < cols ? row[c] / sum : ((volatile global float *)y)[c];
}
"""


@pytest.mark.parametrize("written, code", [("cols", 0), ("width", 1)])
def test_writing_back_to_a_gap_is_a_fault(tlbench, written, code):
    path = tlbench.write("k.cl", SOURCE.replace("WRITTEN", written))
    case = ("--set", "rows=3,cols=6,stride(x,0)=8,stride(y,0)=9", "--pattern", "signed")
    done = tlbench("check", path, *case, "--device", "sim:0", "--format", "json", code=code)
    for failure in done.failures:
        assert failure["cause"] == "bounds"
        assert "k.cl:14" in failure["reason"] and "y[6], in a gap" in failure["reason"]
