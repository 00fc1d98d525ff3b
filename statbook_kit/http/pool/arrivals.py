"""Holds large bodies from their first bytes until a worker takes them, so that a slow sender holds up nobody.

No body ever waits for room, so bodies that are half read can't wait for each other. When the room is full, the largest
one that is still arriving is turned away, and the others go on.
"""

import asyncio
import os
import tempfile
from typing import BinaryIO

from statbook_kit.http.body import Body
from statbook_kit.http.pool.admission import busy

_KEPT_PART = 6  # the file that is kept between bodies holds on to no more than this part of the room


class Parcel:
    """A large body, in a nameless file that a worker can read in place. A socket would copy it twice more."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = 0
        self.is_whole = False

    def append(self, chunk: bytes) -> None:
        self.file.write(chunk)
        self.size += len(chunk)


class Arrivals:
    """The room for parcels that are arriving, or are waiting for a worker. It is used on the event loop only."""

    def __init__(self, capacity: int) -> None:
        self.held_bytes = 0
        self._capacity = capacity
        self._held: set[Parcel] = set()
        self._kept_file = _nameless_file()  # used again and again, since fresh pages cost more than filling them
        self._kept_is_free = True
        self._turn = asyncio.Lock()

    async def receive(self, chunk: bytes, body: Body) -> Parcel:
        """Gather a body that starts with `chunk`. The caller must `discard` the parcel in the end."""
        parcel = Parcel(self._take_file())
        self._held.add(parcel)
        try:
            self._add(chunk, parcel)
            while not body.complete:
                await self._take_turns()
                self._add(await body.next_chunk(), parcel)
            parcel.file.flush()
        except BaseException:
            if parcel in self._held:  # or it was turned away, and its file may be another's by now
                self.discard(parcel)
            raise
        parcel.is_whole = True
        return parcel

    def hand_over(self, parcel: Parcel) -> None:
        """Stop counting a parcel, because it now counts as part of its worker's memory."""
        if parcel in self._held:
            self._held.remove(parcel)
            self.held_bytes -= parcel.size

    def discard(self, parcel: Parcel) -> None:
        self.hand_over(parcel)
        if parcel.file is not self._kept_file:
            parcel.file.close()
            return
        if parcel.size > (most := self._capacity // _KEPT_PART):
            parcel.file.truncate(most)
        parcel.file.seek(0)
        self._kept_is_free = True

    async def _take_turns(self) -> None:
        """Let one body read on in each round of the event loop. If all did, a look-up would wait for them all."""
        if len(self._held) > 1:
            async with self._turn:
                await asyncio.sleep(0)

    def _add(self, chunk: bytes, parcel: Parcel) -> None:
        while parcel in self._held and self.held_bytes + len(chunk) > self._capacity:
            self.discard(max((each for each in self._held if not each.is_whole), key=lambda each: each.size))
        if parcel not in self._held:
            raise busy()
        parcel.append(chunk)
        self.held_bytes += len(chunk)

    def _take_file(self) -> BinaryIO:
        is_free, self._kept_is_free = self._kept_is_free, False
        return self._kept_file if is_free else _nameless_file()


def _nameless_file() -> BinaryIO:
    """On Linux the file is in memory, but not in /dev/shm, which Docker keeps small."""
    try:
        return (
            open(os.memfd_create("statbook-body"), "r+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()
        )
    except OSError:  # the process has all the files open that it may
        raise busy() from None
