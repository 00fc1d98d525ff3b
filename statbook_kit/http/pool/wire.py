"""The messages between the HTTP process and a worker. Each is a `HEAD`, a pickle, and then some bytes as they are.

The HTTP process sends the `Limits` once, and then an order for each job, followed by the job's body. A large body is
not sent: the descriptor of its file travels with the order. The worker replies with the answer's status and headers,
followed by its content, or with a `Fault`. Orders and replies are plain tuples, which pickle several times faster.
"""

import pickle
import struct
from functools import cache
from typing import Any, NamedTuple

from statbook_kit.errors import InputError
from statbook_kit.http.job import Handler, Job

HEAD = struct.Struct("=QQ")  # the lengths of the pickle, and of the bytes after it
FIRST_READ_BYTES = 2**16

Order = tuple[bytes, dict[str, Any], str, int, int]


class LastWords(NamedTuple):
    """What a worker sends before its reply, while it runs a parser that may crash."""

    refusal: InputError | None


def framed(message: object, bytes_after: int = 0) -> bytes:
    content = pickle.dumps(message)
    return HEAD.pack(len(content), bytes_after) + content


def as_order(job: Job, body_bytes: int, cores: int) -> Order:
    return _pickled_handler(job.handler), job.arguments, job.content_type, body_bytes, cores


def from_order(order: Order) -> tuple[Job, int, int]:
    """Return the job, the size of its body, and the number of cores that it may use."""
    handler, arguments, content_type, body_bytes, cores = order
    return Job(_unpickled_handler(handler), arguments, content_type), body_bytes, cores


@cache
def _pickled_handler(handler: Handler) -> bytes:
    return pickle.dumps(handler)


@cache
def _unpickled_handler(pickled: bytes) -> Handler:
    return pickle.loads(pickled)
