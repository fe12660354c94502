"""Drivers that behave as no installed one does."""

import subprocess

PRELUDE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
"""


def cc(tlbench, *words):
    done = subprocess.run(["cc", *words], cwd=tlbench.folder, check=True, capture_output=True)
    return done.stdout.decode().strip()


def wrapped(tlbench, library, source):
    """The environment for a library with these functions, and all others of the real one."""
    folder = tlbench.folder
    tlbench.write("wrapper.c", PRELUDE + source)
    cc(tlbench, "-shared", "-xc", "/dev/null", "-o", "libreal.so")
    cc(
        tlbench,
        "-shared",
        "-fPIC",
        "wrapper.c",
        "-Wl,--no-as-needed",
        "-L.",
        "-lreal",
        f"-o{library}",
    )
    (folder / "libreal.so").unlink()
    (folder / "libreal.so").symlink_to(cc(tlbench, f"-print-file-name={library}"))
    return {"LD_LIBRARY_PATH": str(folder)}


def wrapped_opencl(tlbench, source):
    return wrapped(tlbench, "libOpenCL.so.1", source)
