"""The jobs that `benchmarks.speed` times. To add one, list it in the module of its interface."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.data import from_file


class Servers(NamedTuple):
    ours: str
    theirs: str


class Job(NamedTuple):
    interface: str
    name: str
    prepare: Callable[[Servers], tuple]  # makes the data, and returns our call and, if there is one, the library's
    results: Callable[..., tuple] | None = None  # picks, from the two answers, the numbers that must agree
    tolerance: float = 1e-6  # of that comparison
    uses_blas: bool = True


class Source(NamedTuple):
    name: str
    make: Callable[[], tuple]  # returns X and Y

    @property
    def tolerance(self):
        """On collinear data the libraries' cross-products keep only a few digits. The tests hold ours to a refit."""
        return 1e-6 if self.name.startswith("independent") else 1e-3


def generated(kind, rows, features, responses=1):
    name = f"{kind.__name__.replace('_', ' ')}, {rows:,} × {features:,}" + f", {responses} responses" * (responses > 1)
    return Source(name, partial(kind, rows, features, responses))


def real_sources(folder):
    """Stock & Watson's California schools with their polynomial terms, and the gasoline spectra of R's pls package."""
    schools = partial(from_file, folder / "schools.csv", "testscore", 1966, expand=True, leave_out=["districtcode"])
    gasoline = partial(from_file, folder / "gasoline.csv", "octane")
    return [Source("schools.csv, 1,966 × 817", schools), Source("gasoline.csv, 60 × 401", gasoline)]
