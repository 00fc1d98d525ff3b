"""How much memory the service may have, and the default limits that follow from it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

from statbook_kit.http.limits import Limits

_AT_REST_BYTES = 400_000_000  # the HTTP process, the fork server and idle workers, with their libraries
_ENOUGH_BYTES = 3_000_000_000  # for the limits as `Limits` has them
_LEAST_SHARE = 0.05
_FOLLOWING = ("max_memory_bytes", "memory_budget_bytes", "max_answer_bytes")


def limits_within(memory_bytes: int) -> dict[str, int]:
    """Return the defaults of the limits on memory, lowered in proportion if there is not enough for them."""
    share = min(max((memory_bytes - _AT_REST_BYTES) / (_ENOUGH_BYTES - _AT_REST_BYTES), _LEAST_SHARE), 1)
    return {name: round(share * Limits.model_fields[name].default) for name in _FOLLOWING}


def available_memory(root: Path = Path("/")) -> int:
    """Return the machine's memory or, if it is less, the limit of this process's control group or of one above it."""
    least: int = psutil.virtual_memory().total
    for file in _limit_files(root):
        with contextlib.suppress(OSError, ValueError):  # a group without a limit has no such file, or "max" in it
            least = min(least, int(file.read_text()))
    return least


def _limit_files(root: Path) -> Iterator[Path]:
    """A container may see its own group at the top of the tree, under whatever name, so every level is tried."""
    membership, tree = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for level in (group, *group.parents):
            if not controllers:  # cgroup v2
                yield tree / level / "memory.max"
            elif "memory" in controllers.split(","):  # cgroup v1
                yield tree / "memory" / level / "memory.limit_in_bytes"
