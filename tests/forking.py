"""Commands forked from a server that has done the imports, which take most of a short command's time.

A forked command is a process of its own, with its own folder, environment, reactor and exit status.
It shares the server's hash seed, and whatever else Python decides as it starts.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partialmethod
from importlib import import_module, invalidate_caches
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache
from scrapy.exceptions import ScrapyDeprecationWarning

# What commands import late. None of these may install a reactor or open a connection.
PRELOADED = (
    *("usptotempl", "scrapy.commands", "scrapy.core", "scrapy.downloadermiddlewares", "scrapy.extensions"),
    *("scrapy.pipelines", "scrapy.spidermiddlewares", "scrapy.spiders"),
)
LIBRARIES = (
    *("duckdb", "loky", "numpy.ma", "numpy.random", "openpyxl", "pandas", "protego", "pyarrow.compute"),
    *("pyarrow.parquet", "scrapy.cmdline", "scrapy.squeues", "twisted.internet.asyncioreactor", "xlsxwriter"),
)
READ_WHILE_RUNNING = ("USPTO_", "SCRAPY_")


class ForkServer:
    """Starts on first use, and ends with this process."""

    def __init__(self, environment, template_folder):
        self.environment, self.template_folder = environment, template_folder

    def can_run(self, env=None, **other_options):
        """Whether a fork would do what `Popen` does with these options."""
        changed = (self.environment if env is None else env).items() ^ self.environment.items()
        return not other_options and all(name.startswith(READ_WHILE_RUNNING) for name, _ in changed)

    def start(self, module, arguments, cwd, env=None):
        """Like `python -m module`, with both of its outputs in one pipe."""
        request = {"argv": [module, *arguments], "cwd": str(cwd), "env": env or self.environment}
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        socket.send_fds(self._connection, [b"!"], [theirs.fileno(), writing])
        theirs.close()
        os.close(writing)
        with ours:
            ours.sendall(json.dumps(request).encode() + b"\n")
            return Forked(ours.makefile(), os.fdopen(reading))

    @cached_property
    def _connection(self):
        ours, theirs = socket.socketpair()
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno()), self.template_folder],
                cwd=Path(__file__).parents[1],
                env=self.environment,
                pass_fds=[theirs.fileno()],
                stdout=subprocess.PIPE,  # so that Python sets its streams up for pipes
                stderr=subprocess.STDOUT,
                text=True,
            )
        assert ours.recv(1), server.communicate()[0]
        atexit.register(lambda: (server.kill(), server.communicate(), ours.close()))
        return ours


class Forked:
    """The part of `Popen` that it takes to see a command to its end."""

    def __init__(self, replies, output):
        self.replies, self.output = replies, output
        self.pid, self.returncode = int(replies.readline()), None

    def communicate(self, timeout):
        with self.replies, self.output, ThreadPoolExecutor(1) as pool:
            try:
                text, self.returncode = pool.submit(self._read_to_the_end).result(timeout)
            finally:
                self.kill()
        return text, None

    def _read_to_the_end(self):
        return self.output.read(), int(self.replies.readline())

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def keep_compiled_templates(folder):
    """Compiling the report's templates is a fifth of a small crawl."""
    Environment.__init__ = partialmethod(Environment.__init__, bytecode_cache=FileSystemBytecodeCache(folder))


def preload():
    names = list(LIBRARIES)
    with warnings.catch_warnings(action="error", category=ScrapyDeprecationWarning):
        for package in PRELOADED:
            modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
            names += [module.name for module in modules if not module.name.endswith("__main__")]
        for name in names:
            with suppress(ImportError, ScrapyDeprecationWarning):  # a command that needs it will say so
                import_module(name)
    # The second comes with Twisted's servers, and changes how methods are pickled for loky's workers.
    assert not {"twisted.internet.reactor", "twisted.persisted.styles"} & set(sys.modules)
    gc.freeze()  # or each fork's collector copies every page of memory


def reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def next_command(connection):
    """Returns only in the process that is to be a command. Its parent waits for it and reports."""
    signal.signal(signal.SIGCHLD, reap)
    connection.send(b"!")
    while descriptors := socket.recv_fds(connection, 1, 2)[1]:
        if not os.fork():
            break
        for descriptor in descriptors:
            os.close(descriptor)
    else:
        sys.exit()
    connection.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    channel, output = descriptors
    with os.fdopen(os.dup(channel)) as requests:
        request = json.loads(requests.readline())
    if pid := os.fork():
        os.close(output)
        os.write(channel, b"%d\n" % pid)
        os.write(channel, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.dup2(output, sys.stdout.fileno())
    os.dup2(output, sys.stderr.fileno())
    os.close(output)
    os.close(channel)
    return request


def run(argv, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv, sys.path[0] = argv, cwd
    invalidate_caches()
    try:
        runpy.run_module(argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if not isinstance(stop.code, int):
            raise
        leave(stop.code)


def leave(status):
    """Python's own way out, up to where it frees every module, which costs more than many a command."""
    threading._shutdown()
    atexit._run_exitfuncs()
    gc.collect()  # Twisted tells of a lost error when it is collected
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    keep_compiled_templates(sys.argv[2])
    preload()
    run(**next_command(socket.socket(fileno=int(sys.argv[1]))))
