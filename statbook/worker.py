"""What each worker process does before it serves."""

import ctypes
import gc
import platform

from fastapi import FastAPI

from statbook.app import create_app

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def start() -> FastAPI:
    if platform.libc_ver()[0] == "glibc":
        # Reuse freed arrays' memory, in one pool for all threads, rather than fault in new pages for each.
        tune = ctypes.CDLL(None).mallopt
        tune(_M_MMAP_THRESHOLD, 32 * 2**20)
        tune(_M_TRIM_THRESHOLD, 128 * 2**20)
        tune(_M_ARENA_MAX, 1)
    app = create_app()
    gc.freeze()  # the imported modules live for ever, so no collection need walk them
    gc.set_threshold(100_000)  # a large body is millions of containers, none of them garbage
    return app
