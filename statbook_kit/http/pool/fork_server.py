"""A process that imports everything once and then forks workers, each of which is ready in milliseconds.

multiprocessing's own listens in a temporary folder, which may be cleaned away, and lets a busy child outlive us.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping

from statbook_kit.http.pool.inbox import new_inbox

_PID_BYTES = 8
_BUFFER_BYTES = 2 * 2**20  # so that the two ends of a large answer seldom wait for each other


class ForkServer:
    """Starts `python -m module`, which must call `fork_on_request`."""

    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self._command = [sys.executable, "-P", "-m", module]
        self._environment = {**os.environ, **environment, "PYTHONPATH": os.pathsep.join(sys.path)}
        self._one_at_a_time = threading.Lock()
        self._start()

    def fork(self) -> tuple[int, socket.socket, int]:
        """A new worker's process id, the connection to it, and its inbox. Blocks until the imports are done."""
        with self._one_at_a_time:
            try:
                return self._ask()
            except ConnectionError:
                self.close()
                self._start()
                return self._ask()

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:  # in a session of its own, so that Ctrl-C lets running requests finish
            self._process = subprocess.Popen(
                self._command, stdin=theirs.fileno(), env=self._environment, start_new_session=True
            )

    def _ask(self) -> tuple[int, socket.socket, int]:
        self._control.send(b"+")
        pid, descriptors, _, _ = socket.recv_fds(self._control, _PID_BYTES, 2)
        if not descriptors:
            raise ConnectionError("the fork server has ended")
        return int.from_bytes(pid), socket.socket(fileno=descriptors[0]), descriptors[1]


def fork_on_request(work: Callable[[socket.socket, int], None]) -> None:
    """Fork a child that does `work` for each request. When the parent has gone, however it went, end them all."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system reaps them
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to every process, but the parent drains first
    control = socket.socket(fileno=sys.stdin.fileno())
    with contextlib.suppress(ConnectionError):
        while control.recv(1):
            for_parent, for_child = socket.socketpair()
            for_child.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            inbox = new_inbox()
            if not (pid := os.fork()):
                try:
                    for_parent.close()
                    _detach_standard_streams()
                    work(for_child, inbox)
                finally:
                    os._exit(0)
            for_child.close()
            with for_parent:
                socket.send_fds(control, [pid.to_bytes(_PID_BYTES)], [for_parent.fileno(), inbox])
            os.close(inbox)
    os.killpg(os.getpid(), signal.SIGKILL)


def _detach_standard_streams() -> None:
    """Input is the control socket. What a library prints may quote a user's data, and must not reach the log."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
