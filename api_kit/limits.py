"""The limits on a request. Each is a `STATBOOK_*` setting."""

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt


class LimitError(Exception):
    """A request is past a limit. `where` is the path to the field at fault."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 128 * 2**20
    max_nesting: int = Field(32, ge=8, le=200)
    max_cells: PositiveInt = 25_000_000
    max_table_cells: PositiveInt = 20_000
    max_batch: PositiveInt = 10_000_000
    max_ranks: PositiveInt = 100_000
    max_work_seconds: PositiveFloat = 60
    memory_budget_bytes: PositiveInt = 1200 * 2**20
    max_queue: int = Field(16, ge=0)
    queue_seconds: PositiveFloat = 10
    stall_seconds: PositiveFloat = 10

    def check(self, limit: str, size: int, what: str, remedy: str, *where: str | int) -> None:
        """Refuse `size` of `what` if it is above the limit of that name."""
        if size > (most := getattr(self, limit)):
            detail = f"There are {size:,} {what}, and the limit is {most:,} (STATBOOK_{limit.upper()}). {remedy}"
            raise LimitError(detail, *where)
