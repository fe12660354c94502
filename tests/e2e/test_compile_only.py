"""`check --compile-only`, with the real NVRTC and hiprtc."""

import pytest
from conftest import REQUIRED

COMPILERS = {"sm_90a": "nvrtc", "gfx90a": "hiprtc", "gfx1030": "hiprtc"}
EXTENSIONS = {"sm_90a": "cu", "gfx90a": "hip"}
HEADER = "/* tlbench\nop: add\nargs: a, b, y, n\nglobal: n\nlocal: 64\n{}\n*/\n"
KERNEL = """__global__ void add(const float *a, const float *b, float *y, int n) {
    __shared__ float tile[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    tile[63 - threadIdx.x] = i < n ? a[i] : 0;
    __syncthreads();
    if (i < n) y[i] = tile[63 - threadIdx.x] + b[i];
}
"""


def compile_only(tlbench, arch, *words, **keywords):
    return tlbench("check", *words, "--compile-only", "--arch", arch, **keywords)


def builds_of(tlbench, arch, *words, code=0):
    return compile_only(tlbench, arch, *words, "--format", "json", code=code).json["builds"]


def need_compiler(tlbench, arch):
    if compile_only(tlbench, arch, "add/naive", "--dtype", "f32").code == 3:
        name = COMPILERS[arch]
        (pytest.fail if name in REQUIRED else pytest.skip)(f"no {name}")


@pytest.fixture(params=list(EXTENSIONS))
def arch(request, tlbench):
    need_compiler(tlbench, request.param)
    return request.param


def write(tlbench, arch, source=KERNEL, keys=""):
    return tlbench.write(f"my.{EXTENSIONS[arch]}", HEADER.format(keys) + source)


def test_reports_figures_and_stores_nothing(tlbench, arch):
    path = write(tlbench, arch)
    [build] = builds_of(tlbench, arch, path)
    assert (build["status"], build["entry"], build["arch"]) == ("compiled", "add", arch)
    assert build["registers"] > 0 and (build["shared_bytes"], build["spill_bytes"]) == (256, 0)
    out = compile_only(tlbench, arch, path, code=0).out
    assert "no value was checked" in out and "pass" not in out.lower()
    assert not (tlbench.folder / "tlbench.db").exists()


def test_names_the_compiler_that_did_the_work(tlbench):
    need_compiler(tlbench, "sm_90a")
    [plain] = builds_of(tlbench, "sm_90a", write(tlbench, "sm_90a"))
    assert plain["compiler"].startswith("NVRTC")
    path = write(tlbench, "sm_90a", KERNEL + "int main() { add<<<1, 64>>>(0, 0, 0, 0); }")
    outcome = compile_only(tlbench, "sm_90a", path)
    if outcome.code == 3:
        pytest.skip("no nvcc")
    assert "for sm_90a (nvcc)" in outcome.out
    assert [b["compiler"] for b in builds_of(tlbench, "sm_90a", path)] == ["nvcc"]


def test_an_error_names_the_users_line(tlbench, arch):
    path = write(tlbench, arch, KERNEL.replace("+ b[i]", "+ c[i]"))
    assert f"{path}:13" in compile_only(tlbench, arch, path, code=1).out


@pytest.mark.parametrize(
    "signature, message", [("long long n", "write i64("), ("int n, int m", "takes 5")]
)
def test_args_must_fit_the_signature(tlbench, arch, signature, message):
    path = write(tlbench, arch, KERNEL.replace("int n", signature))
    [build] = builds_of(tlbench, arch, path, code=1)
    assert message in build["reason"]


def test_an_error_in_one_variant_is_found(tlbench, arch):
    source = "#if ODD\n#error not written\n#endif\n" + KERNEL
    path = write(tlbench, arch, source, "define: {ODD: n % 2}")
    statuses = {b["defines"]["ODD"]: b["status"] for b in builds_of(tlbench, arch, path, code=1)}
    assert statuses == {"0": "compiled", "1": "build_error"}
    assert len(builds_of(tlbench, arch, path, "--set", "n=128")) == 1


def test_builds_are_bounded_and_cover_each_pass(tlbench):
    need_compiler(tlbench, "sm_90a")
    path = write(tlbench, "sm_90a", keys="define: {N: n}")
    assert 2 <= len(builds_of(tlbench, "sm_90a", path, "--quick")) <= 16
    builds = builds_of(tlbench, "sm_90a", "sum_squares/naive")
    assert len({(b["dtype"], b["entry"]) for b in builds}) == 4 * 2


def test_a_kernel_that_could_never_launch_is_not_compiled(tlbench, arch):
    path = write(tlbench, arch, keys="shared: 1 << 20")
    assert "shared memory" in compile_only(tlbench, arch, path, code=3).out


def test_each_dtype_that_is_claimed_or_named_needs_a_build(tlbench, arch):
    path = write(tlbench, arch, keys="shared: 'dtype_size == 4 ? 0 : 1 << 20'\ndtype: [f32, f16]")
    assert "shared memory" in compile_only(tlbench, arch, path, code=3).err
    compile_only(tlbench, arch, path, "--dtype", "f32", code=0)
    assert "bf16" in compile_only(tlbench, arch, path, "--dtype", "f32,bf16", code=3).err


def test_each_file_needs_a_target_and_each_target_a_file(tlbench):
    need_compiler(tlbench, "sm_90a")
    need_compiler(tlbench, "gfx90a")
    path = write(tlbench, "sm_90a")
    done = compile_only(tlbench, "sm_90a,gfx90a", path, "--format", "json", code=3)
    assert [b["status"] for b in done.json["builds"]] == ["compiled", "skip"]
    assert "nothing was built for gfx90a" in done.err
    compile_only(tlbench, "sm_90a,gfx90a", path, write(tlbench, "gfx90a"), code=0)
    other = tlbench.write("my.cl", HEADER.format("") + "__kernel void add() {}")
    assert "my.cl" in compile_only(tlbench, "sm_90a", path, other, code=3).err


def test_a_compiler_that_lacks_the_target(tlbench, arch):
    unknown = {"sm_90a": "sm_11", "gfx90a": "gfx999"}[arch]
    outcome = compile_only(tlbench, f"{arch},{unknown}", write(tlbench, arch), code=3)
    assert f"cannot compile for {unknown}" in outcome.err


@pytest.mark.parametrize(
    "words, message",
    [
        (["--arch", "sm_90a,hopper"], "unknown architecture 'hopper'"),
        (["--arch", "sm_90a", "--sanitize"], "--sanitize does not go with"),
        ([], "go together"),
    ],
)
def test_bad_usage(tlbench, words, message):
    assert message in tlbench("check", "add/naive", "--compile-only", *words, code=2).err


# Without matrix units these must be asked for. They compile slowly there, so each gets one shape.
ON_TILES = {
    name: ("-D", "ANYWHERE=1", "--set", sizes)
    for name, sizes in {
        "matmul/tiles": "m=8,n=8,k=8,trans_a=1,trans_b=0,batch=1",
        "matmul/few_rows": "m=8,n=8,k=32,batch=1",
        "dense/tiles": "m=8,n=8,k=8",
        "dense/few_rows": "m=8,n=8,k=32",
        "matmul_fp8/tiles": "m=8,n=8,k=256,group_m=1,group_n=128,group_k=128",
        "matmul_w4/tiles": "m=8,n=8,k=8,packing=0",
        "conv2d/tiles": "batch=1,height=4,width=4,channels=8,filters=8,kh=1,kw=1",
        "grouped_matmul/tiles": "m=8,n=8,k=8,experts=2",
        "paged_attention/tiles": "seqs=1,heads=1,dim=16,pages=1,page_size=4,max_pages=1,q_max=1,"
        "kv_heads=1,softcap=0.0",
        "attention/tiles": "batch=1,heads=1,q_len=4,kv_len=4,dim=16",
        "attention_backward/tiles": "batch=1,heads=1,q_len=4,kv_len=4,dim=16",
    }.items()
}
ON_TILES["grouped_matmul/tiles"] += ("-D", "DEPTH=16")

# Options that feed macros, and which the op's example leaves open.
OPTIONS = {"sample": ",temperature=1.0,top_k=0,top_p=0.9"}


@pytest.mark.parametrize("target", list(COMPILERS))
def test_every_portable_kernel_compiles_in_every_dtype(tlbench, target):
    """To keep to one build of each, an op's example settles the macros where it is admitted."""
    need_compiler(tlbench, target)
    kernels = tlbench("list", "kernels", "--format", "json").json["kernels"]
    for op in tlbench("list", "ops", "--format", "json").json["ops"]:
        own = [k for k in kernels if k["op"] == op["name"] and k["language"] == "portable"]
        names = [k["name"] for k in own]
        sizes = op["example"] + OPTIONS.get(op["name"], "")
        builds = builds_of(tlbench, target, *names, "--set", sizes, "--quick", code=None)
        for skipped in [b["kernel"] for b in builds if b["dtype"] is None]:
            builds += builds_of(tlbench, target, skipped, "--quick", *ON_TILES.get(skipped, ()))
        assert [b for b in builds if b["status"] != "compiled" and b["dtype"]] == []
        compiled = {(b["kernel"], b["dtype"]) for b in builds if b["dtype"]}
        assert compiled == {(k["name"], dtype) for k in own for dtype in k["dtypes"]}


def test_a_compile_error_reaches_junit_and_annotations(tlbench, arch):
    path = write(tlbench, arch, KERNEL.replace("int i =", "int i = ="))
    actions = {"GITHUB_ACTIONS": "true"}
    done = compile_only(tlbench, arch, path, "--format", "junit", env=actions, code=1)
    assert "<testcase" in done.out and f"::error file={path},line=" in done.err
