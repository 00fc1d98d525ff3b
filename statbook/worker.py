"""The fork server's program. What it does here, once, every worker inherits."""

import ctypes
import gc
import importlib
import pkgutil
import platform

from statbook_kit.http.pool.fork_server import fork_on_request
from statbook_kit.http.pool.worker import work

PACKAGES = ("tables_api", "regression_api", "statbook_kit")
# What those packages import only when they need it, to spare the HTTP process and callers from Python.
LATE_IMPORTS = ("pyarrow.parquet", "scipy.fft", "scipy.ndimage", "scipy.optimize", "xlrd")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def import_everything() -> None:
    for name in ("statbook.app", *LATE_IMPORTS):
        importlib.import_module(name)
    for package in PACKAGES:
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)


def tune_memory() -> None:
    """Set the allocator and the garbage collector up for large requests. Call it after the imports."""
    if platform.libc_ver()[0] == "glibc":
        # Reuse freed arrays' memory, in one pool for all threads, rather than fault in new pages for each.
        tune = ctypes.CDLL(None).mallopt
        tune(_M_MMAP_THRESHOLD, 32 * 2**20)
        tune(_M_TRIM_THRESHOLD, 128 * 2**20)
        tune(_M_ARENA_MAX, 1)
    gc.freeze()  # the imported modules live for ever, so no collection need walk them, or copy their pages


if __name__ == "__main__":
    import_everything()
    tune_memory()
    gc.set_threshold(100_000)  # a large body is millions of containers, none of them garbage
    fork_on_request(work)
