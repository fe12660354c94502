"""The warm interpreter. It imports libraries, never runs the user's code, and only forks.

So a fork starts at once, and has no state from an earlier check. A command is one fork, which
becomes the program. Before that it leaves another behind to fork the program's Python workers:
base/python_server.c is the other end of that one.
"""

import ctypes
import errno
import fcntl
import importlib
import os
import select
import signal
import socket
import struct
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import NoReturn

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER = 1, 36
LARGEST_REQUEST, MOST_DESCRIPTORS = 1 << 20, 5


@dataclass
class Job:
    """Answered with its exit code, which is minus a signal's number if that ended it."""

    argv: list[str]  # the program's, or this Python's with -c and a script
    environment: dict[str, str]
    folder: str
    output: str  # the files for its two streams
    errors: str
    search_path: list[str]


@dataclass
class Import:
    """Answered with whether forks can still use CUDA, which they cannot once it has started."""

    module: str
    search_path: list[str]


def prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value)


def fork(body: Callable[[], object]) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the idle threads of NumPy's BLAS, which copes
        child = os.fork()
    if child:
        return child
    code = 1
    try:
        body()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def take_descriptors(fds: list[int]) -> None:
    """Makes them 1, 2 and so on."""
    moved = [fcntl.fcntl(fd, fcntl.F_DUPFD, MOST_DESCRIPTORS + 1) for fd in fds]
    for fd in fds:
        os.close(fd)
    for number, fd in enumerate(moved, 1):
        os.dup2(fd, number)
        os.close(fd)


def run_script(argv: list[str]) -> None:
    script, *args = argv[argv.index("-c") + 1 :]
    sys.argv = ["-c", *args]
    exec(compile(script, "<string>", "exec", dont_inherit=True), {"__name__": "__main__"})


def fork_worker(requests: socket.socket, argv: list[str], fds: list[int]) -> int:
    """Forks twice and lets the one between end, so that the worker falls to the program."""
    program = os.getppid()
    heard, told = os.pipe()

    def work() -> None:
        requests.close()
        os.close(heard)
        os.close(told)
        while os.getppid() != program:
            os.kill(program, 0)
            time.sleep(0.001)
        take_descriptors(fds)
        run_script(argv)

    def let_go() -> None:
        worker = fork(work)
        os.setpgid(worker, worker)
        os.write(told, struct.pack("i", worker))

    try:
        between = fork(let_go)
        if os.waitpid(between, 0)[1]:
            raise BlockingIOError(errno.EAGAIN, "no process is left")
        return int(struct.unpack("i", os.read(heard, 4))[0])
    finally:
        os.close(heard)
        os.close(told)


def serve_program(requests: socket.socket) -> None:
    while True:
        words, fds, _, _ = socket.recv_fds(requests, LARGEST_REQUEST, MOST_DESCRIPTORS)
        if not words:
            return
        try:
            answer = fork_worker(requests, os.fsdecode(words).split("\0")[:-1], fds)
        except OSError as error:
            answer = -(error.errno or 1)
        for fd in fds:
            os.close(fd)
        requests.send(struct.pack("i", answer))


def become_program(argv: list[str]) -> NoReturn:
    own, others = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)

    def serve() -> None:
        own.close()
        serve_program(others)

    fork(serve)
    own.set_inheritable(True)
    os.execve(argv[0], argv, {**os.environ, "TLBENCH_PYTHON_SERVER": str(own.fileno())})


def perform(job: Job) -> None:
    prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    take_descriptors([os.open(path, flags, 0o600) for path in (job.output, job.errors)])
    os.chdir(job.folder)
    os.environ.update(job.environment)
    sys.path[:] = job.search_path
    if job.argv[0] != sys.executable:
        become_program(job.argv)
    run_script(job.argv)


def wait_for(job: Job, caller: Connection) -> int:
    """Ends this process, and with it the job, if the caller goes away."""
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)

    def start() -> None:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        caller.close()
        os.close(woken)
        os.close(wake)
        perform(job)

    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake)
    child, ended, status = fork(start), 0, 0
    while ended != child:  # others are orphans of this job or an earlier one
        ended, status = os.waitpid(-1, os.WNOHANG)
        if not ended:
            if caller.fileno() in select.select([caller.fileno(), woken], [], [])[0]:
                os._exit(0)
            os.read(woken, 4096)
    signal.set_wakeup_fd(-1)
    os.close(woken)
    os.close(wake)
    return os.waitstatus_to_exitcode(status)


def has_started_cuda() -> bool:
    opened = (os.path.realpath(f"/proc/self/fd/{fd}") for fd in os.listdir("/proc/self/fd"))
    return "/dev/nvidia-uvm" in opened


def load(request: Import) -> bool:
    sys.path[:] = request.search_path
    before = dict(os.environ)
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # asks about cards without starting CUDA
    try:
        importlib.import_module(request.module)
    except Exception:
        pass  # a worker that needs it meets the same error, and reports it
    if "PYTORCH_NVML_BASED_CUDA_CHECK" not in before:
        del os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"]
    return not has_started_cuda()


def main(fd: int) -> None:
    prctl(SET_CHILD_SUBREAPER, 1)
    caller = Connection(fd)
    while True:
        try:
            request = caller.recv()
        except EOFError:
            os._exit(0)
        caller.send(load(request) if isinstance(request, Import) else wait_for(request, caller))
