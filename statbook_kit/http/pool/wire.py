"""The messages between the HTTP process and a worker. Each is a length and then a pickle.

To the worker go its `Limits`, once, and an `Order` whenever a job's body is in its inbox. Back comes a `Reply`
followed by the answer's bytes, or a `Fault`.
"""

import pickle
from typing import NamedTuple

from statbook_kit.http.job import Job

LENGTH_BYTES = 8


class Order(NamedTuple):
    job: Job
    body_bytes: int
    cores: int


class Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    size: int


def pickled(message: object) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(LENGTH_BYTES) + content
