import os

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from tests.service import Client, running

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
threadpool_limits(1)


@pytest.fixture(scope="session")
def api():
    """The app in this process."""
    return Client()


@pytest.fixture(scope="session")
def url():
    """A real server."""
    with running("--workers", "1") as server:
        yield server.url
