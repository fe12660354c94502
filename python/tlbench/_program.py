"""Runs the program, and scripts, as forks of the warm interpreter of _fork_server.py."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ._command import PROGRAM, environment
from ._errors import Error
from ._fork_server import Import, Job

START = """import sys
sys.path[:] = sys.argv[2:]
import tlbench._fork_server
tlbench._fork_server.main(int(sys.argv[1]))
"""


@dataclass
class Ended:
    code: int
    output: str
    errors: str


def search_path() -> list[str]:
    return [os.path.abspath(folder) for folder in sys.path if isinstance(folder, str)]


def lasting_environment() -> dict[str, str]:
    """What a library may have read as it was imported. The rest is set for each job."""
    passing = ("TLBENCH_", "PYTEST_CURRENT_TEST")
    return {name: value for name, value in os.environ.items() if not name.startswith(passing)}


class Server:
    def __init__(self) -> None:
        self.owner, self.environment = os.getpid(), lasting_environment()
        self.imported: set[str] = set()
        own, others = socket.socketpair()
        with others:
            self.process = subprocess.Popen(
                [sys.executable, "-uXutf8", "-c", START, str(others.fileno()), *search_path()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=self.environment,
                pass_fds=[others.fileno()],
                start_new_session=True,  # Ctrl-C is for the caller alone
            )
        self.connection = Connection(own.detach())

    def is_fit(self) -> bool:
        is_ours = self.owner == os.getpid() and self.process.poll() is None
        return is_ours and self.environment == lasting_environment()

    def ask(self, request: Job | Import) -> Any:
        try:
            self.connection.send(request)
            return self.connection.recv()
        except BaseException as error:
            self.stop()
            if isinstance(error, (EOFError, OSError)):
                code = self.process.returncode
                raise Error(f"the interpreter that starts workers ended with {code}") from None
            raise

    def stop(self) -> None:
        self.connection.close()
        if self.owner == os.getpid():
            self.process.kill()
            self.process.wait()


class Starter:
    """Keeps one server fit for use. Threads take turns."""

    def __init__(self) -> None:
        self.server: Server | None = None
        self.turn = threading.Lock()
        self.starting_cuda: set[str] = set()  # these modules are left for each worker to import

    def stop(self) -> None:
        if self.server:
            self.server.stop()
        self.server = None

    def warm_server(self, modules: list[str]) -> Server:
        if not self.server or not self.server.is_fit():
            self.stop()
            self.server = Server()
        for module in modules:
            if module not in self.server.imported | self.starting_cuda:
                self.server.imported.add(module)
                if not self.server.ask(Import(module, search_path())):
                    self.starting_cuda.add(module)
                    self.stop()
                    return self.warm_server(modules)
        return self.server

    def run(self, argv: list[str], modules: Iterable[str], **variables: str) -> Ended:
        with self.turn, tempfile.TemporaryDirectory(prefix="tlbench-") as folder:
            streams = [Path(folder, name) for name in ("output", "errors")]
            job = Job(
                argv,
                environment() | variables,
                os.getcwd(),
                str(streams[0]),
                str(streams[1]),
                search_path(),
            )
            code = self.warm_server(list(modules)).ask(job)
            return Ended(code, *(path.read_text("utf-8", "replace") for path in streams))

    def after_fork(self) -> None:
        self.turn = threading.Lock()
        self.stop()


STARTER = Starter()
atexit.register(STARTER.stop)
os.register_at_fork(after_in_child=STARTER.after_fork)


def run_program(words: list[str], modules: Iterable[str] = (), **variables: str) -> Ended:
    """`modules` are the libraries that its Python workers should find imported."""
    return STARTER.run([PROGRAM, *words], modules, TLBENCH_PYTHON=sys.executable, **variables)


def run_script(script: str, args: list[str], modules: Iterable[str]) -> Ended:
    return STARTER.run([sys.executable, "-c", script, *args], modules)


def run_briefly(words: list[str]) -> Ended:
    """For a command that needs no Python."""
    done = subprocess.run(
        [PROGRAM, *words], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    return Ended(done.returncode, done.stdout, done.stderr)
