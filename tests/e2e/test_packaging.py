"""Installing, the package, the manual, completion, and the GitHub Action's script."""

import os
import subprocess

import pytest
from conftest import ADD, BINARY, ROOT, WRONG_ADD

VERBS = "run check report compare replay tune merge new list devices doctor print".split()


def shell(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def test_install_and_uninstall(tmp_path):
    places = [f"DESTDIR={tmp_path}/a b", "PREFIX=/opt/x"]
    shell("make", "-s", "-C", ROOT, "install", *places)
    prefix = tmp_path / "a b/opt/x"
    assert shell(prefix / "bin/tlbench", "--version").startswith("tlbench ")
    for example in ("own_op/embedding.c", "library/blas_add.c"):
        source = prefix / "share/doc/tlbench/examples" / example
        shell("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{prefix}/include", source)
    page = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/tlbench.1"],
        capture_output=True,
        text=True,
    )
    assert not page.stderr and all(f"tlbench {verb}" in page.stdout for verb in VERBS)
    shell("zsh", "-n", prefix / "share/zsh/site-functions/_tlbench")
    shell("make", "-s", "-C", ROOT, "uninstall", *places)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_every_compile_gets_cppflags(tmp_path):
    """That is how scripts/wheel gives another machine's headers."""
    planned = shell("make", "-n", "-C", ROOT, f"BUILD={tmp_path}", "CPPFLAGS=-DMARK")
    compiles = [line for line in planned.splitlines() if "-std=" in line]
    assert len(compiles) > 100 and not [line for line in compiles if "-DMARK" not in line]


@pytest.mark.parametrize("verb", VERBS)
def test_help_has_an_example(tlbench, verb):
    assert f"tlbench {verb}" in tlbench(verb, "--help", code=0).out.split("Example")[1]


@pytest.mark.parametrize(
    "typed, offered",
    [("ru", "run"), ("run --sui", "--suite"), ("run --suite att", "attention")],
)
def test_bash_completion(tlbench, typed, offered):
    script = tlbench("print", "bash", code=0).out
    script += f"""COMP_WORDS=(tlbench {typed}); COMP_CWORD={len(typed.split())}
        COMP_LINE='tlbench {typed}'; COMP_POINT=${{#COMP_LINE}}
        _tlbench 2>/dev/null; echo "${{COMPREPLY[@]}}" """
    path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    assert shell("bash", "-c", script, env=path).split() == [offered]


def test_the_action_gates_and_leaves_reports(tlbench):
    tlbench.need("opencl")

    def action(**inputs):
        given = dict.fromkeys(["check", "run", "merge", "baseline"], "") | inputs
        env = tlbench.env | {f"GATE_{name.upper()}": value for name, value in given.items()}
        env |= {"GATE_THRESHOLD": "5%", "GATE_OUTPUT": "out", "GITHUB_OUTPUT": "outputs"}
        env |= {"GITHUB_STEP_SUMMARY": "summary", "PATH": f"{BINARY.parent}:{env['PATH']}"}
        return subprocess.run(
            ROOT / "packaging/action-gate", cwd=tlbench.folder, env=env
        ).returncode

    tlbench.write("my kernels/a.cl", ADD)
    flags = "'my kernels/*.cl' --set n=9"
    assert action(check=flags, run=f"{flags} --kernel none --no-time") == 0
    assert {"check.html", "check.xml", "run.json"} < set(os.listdir(tlbench.folder / "out"))
    os.rename(tlbench.folder / "out/run.json", tlbench.folder / "base.json")
    tlbench.write("my kernels/a.cl", WRONG_ADD)
    assert action(run=f"{flags} --kernel none --no-time", baseline="base.json") == 1
    assert "FAIL" in (tlbench.folder / "summary").read_text()
    assert action(check="$(touch taken)") == 2 and not (tlbench.folder / "taken").exists()
