"""What passes between the HTTP process and a worker: frames, each a length and then that many bytes.

To the worker go its `Limits`, once, and then for each job an `Order`, the body in any number of frames, and an empty
frame. Back comes a `Reply` and the answer's bytes, or a `Fault`.
"""

import pickle
from typing import NamedTuple

from api_kit.job import Job

LENGTH_BYTES = 8


class Order(NamedTuple):
    job: Job
    most_body_bytes: int
    cores: int


class Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    size: int


def frame(content: bytes) -> bytes:
    return len(content).to_bytes(LENGTH_BYTES) + content


def pickled(message: object) -> bytes:
    return frame(pickle.dumps(message))
