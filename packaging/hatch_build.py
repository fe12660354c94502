"""Builds the program for a wheel. pyproject.toml has Hatchling call this.

CC, CFLAGS and LDFLAGS reach make. TLBENCH_BUILD names the folder to build in.
"""

import os
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PRODUCTS = ("tlbench", "tlbench-worker.so")
PACKAGES = (
    "gcc make libc6-dev libsqlite3-dev libyaml-dev libjansson-dev libxxhash-dev libmsgpack-dev "
    "opencl-c-headers libvulkan-dev libegl-dev libgl-dev spirv-headers libdw-dev"
)


def make(root: Path, build: str) -> str:
    """Returns the machine that the program is for."""
    variables = {"CC": "cc", "CFLAGS": "-O2", "LDFLAGS": "-s", **os.environ}
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    try:
        subprocess.run(["make", "-s", jobs, f"BUILD={build}"], cwd=root, env=variables, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"tlbench could not be built from its source: {error}\n"
            f"A wheel needs no build. The source needs these packages of Debian or Ubuntu:\n"
            f"    apt-get install {PACKAGES}"
        ) from None
    target = subprocess.check_output(
        f"{variables['CC']} -dumpmachine", shell=True, text=True, cwd=root
    )
    return target.split("-")[0]


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, build = Path(self.root), os.environ.get("TLBENCH_BUILD", "build/wheel")
        build_data.update(pure_python=False, tag=f"py3-none-linux_{make(root, build)}")
        if version == "editable":
            link = root / "python/tlbench/bin"
            link.unlink(missing_ok=True)
            link.symlink_to(root / build)
            return
        for name in PRODUCTS:
            build_data["force_include"][str(root / build / name)] = f"tlbench/bin/{name}"
        for notice in (root / build).glob("notices/*"):
            build_data["extra_metadata"][str(notice)] = f"notices/{notice.name}"
