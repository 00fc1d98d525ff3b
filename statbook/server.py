"""Starting the service: one HTTP process, in front of a pool of workers."""

import os
import signal
import socket
import sys

import loky
import uvicorn

from statbook.connection import connection_class
from statbook.server_log import LOG_CONFIG
from statbook.settings import Settings
from statbook_kit.http.pool.fork_server import ForkServer

_MOST_DEFAULT_WORKERS = 8
_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def serve(settings: Settings) -> None:
    _check_address(settings.host, settings.port)
    available = loky.cpu_count()  # honours affinity and the container's CPU limit
    fork_server = ForkServer("statbook.worker", _worker_environment(settings.blas_threads or 1, available))

    # Only now, so that the fork server does its imports at the same time.
    from statbook.app import create_app
    from statbook.worker import tune_memory
    from statbook_kit.http.pool.pool import Cores, Pool

    workers = settings.workers or min(available, _MOST_DEFAULT_WORKERS)
    cores = Cores(available, workers, shared=1 if settings.blas_threads else available)
    app = create_app(settings, Pool(settings, cores, fork_server))
    tune_memory()
    config = uvicorn.Config(
        app,
        host=settings.host,
        port=settings.port,
        workers=1,
        http=connection_class(settings.stall_seconds),
        ws="none",
        lifespan="on",
        log_config=LOG_CONFIG,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_lame_duck=settings.lame_duck_seconds,
        timeout_graceful_shutdown=round(settings.queue_seconds + settings.max_work_seconds + settings.stall_seconds),
    )
    server = uvicorn.Server(config)
    app.state.is_stopping = lambda: server.should_exit
    for each in (signal.SIGTERM, signal.SIGINT):  # uvicorn raises the signal again after draining
        signal.signal(each, lambda *_: sys.exit(0))
    server.run()
    if not server.started:
        sys.exit("statbook could not start. Its log says why.")


def _check_address(host: str, port: int) -> None:
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        sys.exit(f"statbook can't listen on {host}:{port} ({cause}): choose another --host or --port.")


def _worker_environment(blas_threads: int, cores: int) -> dict[str, str]:
    """BLAS's last digits depend on its number of threads, so that number never changes."""
    return dict.fromkeys(_BLAS_VARIABLES, str(blas_threads)) | {
        "OMP_NUM_THREADS": str(cores),  # for Arrow, which doesn't know the container's limit
        "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own would keep freed memory that numpy can't use
        # Huge pages spare large requests most of their page faults. The operator's own tunables come later, and win.
        "GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:{os.environ.get('GLIBC_TUNABLES', '')}".rstrip(":"),
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # or macOS ends a forked process that uses its frameworks
    }
