"""The fast kernels, on the simulator, at shapes that reach their rarer paths."""

import pytest

PAGES = "pages=40,page_size=16,max_pages=12,min_len=0"
# Sequences are empty, whole within a share, and spread over several.
DECODE = f"seqs=5,heads=6,kv_heads=2,dim=48,{PAGES},window=150,softcap=30.0,has_sinks=1"
GROUPED = "batch=1,heads=2,kv_heads=1,causal=1"
CASES = [
    # Groups take several blocks each, so that one leaves while the next is multiplied.
    ("dense/wgmma", "m=520,n=520,k=12"),
    ("attention/wgmma", "batch=1,heads=9,q_len=9,kv_len=130,dim=72,causal=1"),
    ("conv2d/wgmma", "batch=2,height=13,width=20,channels=72,filters=9,kh=2,kw=3,stride=2,pad=1"),
    ("attention_backward/wgmma", f"{GROUPED},q_len=70,kv_len=130,dim=56,window=40"),
    ("paged_attention/mma", DECODE),
    ("paged_attention/mma_fp8", DECODE),
    ("paged_attention/split_kv", DECODE),
    ("paged_attention/tiles", f"{DECODE},q_max=3"),
    ("paged_attention/tiles", f"seqs=3,heads=4,kv_heads=1,dim=32,{PAGES},window=50,q_max=40"),
    ("mla_decode/wgmma", f"seqs=4,heads=5,dim=128,rope_dim=8,{PAGES}"),
    ("grouped_matmul/wgmma", "m=400,n=136,k=72,experts=3"),
    ("grouped_matmul/tiles", "m=70,n=72,k=72,experts=5"),
    ("matmul_w4/mma", "m=9,n=160,k=640"),
    ("matmul_w4/wgmma", "m=9,n=77,k=2432"),
    ("matmul_w4/held", "m=1,n=37,k=4384"),
    ("matmul_fp8/mma", "m=9,n=160,k=400,group_n=128,group_k=128"),
    ("matmul_fp8/wgmma", "m=130,n=136,k=400,group_n=128,group_k=128"),
    ("topk/bundled", "rows=3,cols=9001,k=20"),
    ("topk/histogram", "rows=2,cols=4096,k=1100"),
    # Some rows' nuclei lie within their likeliest tokens, and some do not.
    ("sample/bundled", "rows=8,vocab=1504,temperature=1.0,top_k=0,top_p=0.99"),
]


@pytest.mark.parametrize(("kernel", "sizes"), CASES)
def test_passes_on_the_simulator(tlbench, kernel, sizes):
    if tlbench("check", "add/naive", "--compile-only", "--arch", "sm_90a", "--dtype", "f32").code:
        pytest.skip("no NVRTC")
    case = ("--set", sizes, "--dtype", "bf16", "--pattern", "normal")
    args = ("check", kernel, *case, "--quick", "--device", "sim:0", "--format", "json")
    assert {result["status"] for result in tlbench(*args, code=0).results} == {"pass"}
