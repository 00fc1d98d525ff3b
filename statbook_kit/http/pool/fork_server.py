"""A process that imports everything once and then forks workers, each of which is ready in milliseconds.

multiprocessing's own fork server listens in a temporary folder, which may be cleaned away, and lets a busy child
outlive the service.

A request and its reply are one number each. A request that brings a socket asks for a worker that serves it, and the
reply is the worker's process id. Any other request is a process id, and the reply says whether that worker was killed.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path

_NUMBER_BYTES = 8
_BUFFER_BYTES = 2 * 2**20  # so that the two ends of a large answer seldom wait for each other


class ForkServer:
    """Starts `python -m module`, which must call `fork_on_request`. Its methods block, so call them in a thread."""

    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self._command = [sys.executable, "-P", "-m", module]
        self._environment = {**os.environ, **environment, "PYTHONPATH": os.pathsep.join(sys.path)}
        self._one_at_a_time = threading.Lock()
        self._start()

    def fork(self) -> tuple[int, socket.socket]:
        """Return a new worker's process id and the connection to it. The first call waits for the imports."""
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        # macOS drops a socket that is closed while in transit, so it stays open until the reply acknowledges it.
        with self._one_at_a_time, theirs:
            try:
                return self._ask(0, theirs.fileno()), ours
            except ConnectionError:
                self.close()
                self._start()
                return self._ask(0, theirs.fileno()), ours

    def was_killed(self, pid: int) -> bool:
        """Say whether a worker that has ended got SIGKILL, as it does from a system that is out of memory."""
        with self._one_at_a_time, contextlib.suppress(ConnectionError):
            return bool(self._ask(pid))
        return False

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:  # in a session of its own, so that Ctrl-C lets running requests finish
            self._process = subprocess.Popen(
                self._command, stdin=theirs.fileno(), env=self._environment, start_new_session=True
            )

    def _ask(self, number: int, descriptor: int | None = None) -> int:
        if descriptor is None:
            self._control.sendall(number.to_bytes(_NUMBER_BYTES))
        else:
            socket.send_fds(self._control, [number.to_bytes(_NUMBER_BYTES)], [descriptor])
        if not (reply := self._control.recv(_NUMBER_BYTES)):
            raise ConnectionError("the fork server has ended")
        return int.from_bytes(reply)


def fork_on_request(work: Callable[[socket.socket], None]) -> None:
    """Answer the parent's requests, forking children that do `work`. When the parent has gone, end them all."""
    children = _Children()
    signal.signal(signal.SIGCHLD, lambda *_: children.reap(-1, os.WNOHANG))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to every process, but the parent drains first
    control = socket.socket(fileno=sys.stdin.fileno())
    with contextlib.suppress(ConnectionError):
        while (request := socket.recv_fds(control, _NUMBER_BYTES, 1))[0]:
            number, descriptors, _, _ = request
            reply = _fork(work, descriptors[0]) if descriptors else children.was_killed(int.from_bytes(number))
            control.sendall(reply.to_bytes(_NUMBER_BYTES))
    os.killpg(os.getpid(), signal.SIGKILL)


class _Children:
    """Collects the workers that have ended, and remembers the latest of those that were killed."""

    def __init__(self) -> None:
        self._killed = deque[int](maxlen=256)

    def reap(self, pid: int, options: int) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ending := os.waitpid(pid, options))[0]:
                if os.waitstatus_to_exitcode(ending[1]) == -signal.SIGKILL:
                    self._killed.append(ending[0])

    def was_killed(self, pid: int) -> bool:
        self.reap(pid, 0)  # its connection closes a moment before it has ended
        return pid in self._killed


def _fork(work: Callable[[socket.socket], None], descriptor: int) -> int:
    if not (pid := os.fork()):
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _detach_standard_streams()
            with contextlib.suppress(OSError):  # when memory runs out, Linux should kill a worker and not the service
                Path("/proc/self/oom_score_adj").write_text("1000")
            work(socket.socket(fileno=descriptor))
        finally:
            os._exit(0)
    os.close(descriptor)
    return pid


def _detach_standard_streams() -> None:
    """Input is the control socket. What a library prints may quote a user's data, and must not reach the log."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
