# Two instances of a template in a file with host code, on a persistent grid.
source: host_program.cuh
op: gelu
args: y, x, n
groups: compute_units
local: 256
kernels:
  - {entry: ops::gelu<float>}
  - {entry: ops::gelu<__nv_bfloat16>, dtype: bf16}
