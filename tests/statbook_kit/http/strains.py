"""statbook with operations that misbehave on request: python -m tests.statbook_kit.http.strains serve"""

import os
import resource
import signal
import threading
import time
from typing import Annotated

import numpy as np
from fastapi import Query, Response
from threadpoolctl import threadpool_info

from statbook_kit.cores import in_parallel
from statbook_kit.http.operation import on_the_loop_when, operations
from statbook_kit.http.schemas import BodySchema, QuerySchema, Schema

router = operations("/strain", "strains")


class Strain(BodySchema):
    """What to do, in this order."""

    megabytes: int = 0
    seconds: float = 0
    end_by: str | None = None
    fail_with: str | None = None


class Done(Schema):
    pid: int
    threads: list[int]
    in_parallel: bool


class Size(QuerySchema):
    size: int
    seconds: float = 0


@router.post("")
def strain(body: Strain) -> Done:
    held = np.ones(body.megabytes * 10**6, np.uint8)
    time.sleep(body.seconds)
    if body.end_by:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.raise_signal(signal.Signals[body.end_by])
    del held
    if body.fail_with:
        os.write(2, body.fail_with.encode())
        raise KeyError(body.fail_with)
    threads = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
    (thread,) = in_parallel(lambda _: threading.get_ident(), [0])
    return Done(pid=os.getpid(), threads=sorted(threads), in_parallel=thread != threading.get_ident())


@router.get("/answer")
@on_the_loop_when(lambda query: query.size < 10)
def answer(query: Annotated[Size, Query()]) -> Response:
    time.sleep(query.seconds)
    return Response((bytes(range(251)) * (query.size // 251 + 1))[: query.size], headers={"pid": str(os.getpid())})


if __name__ == "__main__":
    from statbook import app
    from statbook.cli.main import main
    from tests.statbook_kit.http import strains  # under the name by which a worker can import it

    app.service.routes.extend(strains.router.routes)
    main()
