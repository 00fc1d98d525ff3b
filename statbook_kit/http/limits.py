"""The limits on a request. Each is a `STATBOOK_*` setting."""

import numpy as np
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from statbook_kit.errors import InputError, require

SLOWEST_BYTES_PER_SECOND = 50_000  # at which a client may send
SMALL_BYTES = 256 * 2**10  # a body or an answer up to this size is not worth counting, and is passed on in one piece
PIECE_BYTES = 500_000  # of an answer, which a client must read within `stall_seconds`


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 128 * 2**20
    max_answer_bytes: PositiveInt = 500_000_000
    max_nesting: int = Field(32, ge=8, le=200)
    max_cells: PositiveInt = 25_000_000
    max_table_cells: PositiveInt = 20_000
    max_batch: PositiveInt = 10_000_000
    max_ranks: PositiveInt = 100_000
    max_work_seconds: PositiveFloat = 60
    max_memory_bytes: PositiveInt = 2_000_000_000
    memory_budget_bytes: PositiveInt = 1200 * 2**20
    max_queue: int = Field(16, ge=0)
    queue_seconds: PositiveFloat = 10
    stall_seconds: PositiveFloat = 10

    def check(self, limit: str, size: int, what: str, remedy: str, *where: str | int) -> None:
        """Refuse `size` of `what` if it is above the limit of that name."""
        if size > (most := getattr(self, limit)):
            detail = f"There are {size:,} {what}, and the limit is {most:,} (STATBOOK_{limit.upper()}). {remedy}"
            raise InputError(detail, *where, code="too_large")

    def check_batch(self, body: object) -> None:
        for field, values in vars(body).items():
            if isinstance(values, np.ndarray):
                require(len(values) > 0, "empty", field, "it needs at least one number")
                self.check("max_batch", len(values), "values", "Send them in several requests.", field)
