# It has the order of gpt-oss's safetensors, and not GGUF's.
# expect: cause=wrong
source: ../right/scaled_blocks.cl
op: dequantize_mxfp4
entry: dequantize
args: x, y, n
global: n
local: 8
define: {MXFP4: 1, NEIGHBOURS_SHARE_A_BYTE: 1}
