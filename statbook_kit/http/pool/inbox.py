"""Memory that the HTTP process writes a body into, and a worker reads in place. A socket would copy it twice more."""

import mmap
import os
import tempfile

_KEPT_BYTES = 64 * 2**20  # between jobs, since fresh pages cost more than the copy into them


def new_inbox() -> int:
    """A nameless file's descriptor. On Linux it is in memory, but not in /dev/shm, which Docker keeps small."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("statbook-body")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class Inbox:
    """The worker's end. Only the pages that have been written take memory."""

    def __init__(self, descriptor: int, capacity: int) -> None:
        os.ftruncate(descriptor, capacity)
        self._descriptor = descriptor
        self._content = memoryview(mmap.mmap(descriptor, capacity, access=mmap.ACCESS_READ))

    def body(self, size: int) -> memoryview:
        return self._content[:size]

    def done_with(self, size: int) -> None:
        if size > _KEPT_BYTES:
            os.ftruncate(self._descriptor, _KEPT_BYTES)
            os.ftruncate(self._descriptor, len(self._content))
