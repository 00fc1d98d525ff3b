import psutil
import pytest

from statbook import container, settings
from statbook_kit.http.limits import Limits

SMALL, UNLIMITED_IN_V1 = 2**29, 9223372036854771712


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"memory.max": SMALL}, SMALL),
        ("0::/", {"memory.max": "max"}, None),
        ("0::/pods/ours", {"pods/ours/memory.max": "max", "pods/memory.max": SMALL, "other/memory.max": 1}, SMALL),
        ("5:cpu:/\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": SMALL}, SMALL),
        (
            "4:memory:/a:b",
            {"memory/memory.limit_in_bytes": UNLIMITED_IN_V1, "memory/a:b/memory.limit_in_bytes": SMALL},
            SMALL,
        ),
        ("4:memory:/", {"memory/memory.limit_in_bytes": UNLIMITED_IN_V1}, None),
        (None, {}, None),
    ],
)
def test_the_least_limit_above_the_process_counts(tmp_path, membership, files, expected):
    contents = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (contents | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert container.available_memory(tmp_path) == (expected or psutil.virtual_memory().total)


def test_the_defaults_follow_the_container_and_what_is_set_stands(monkeypatch):
    monkeypatch.setattr(settings, "available_memory", lambda: 3 * 2**30)
    assert settings.Settings().model_dump(include=set(Limits.model_fields)) == Limits().model_dump()
    monkeypatch.setattr(settings, "available_memory", lambda: 2**30)
    lowered = settings.Settings()
    assert 400e6 < lowered.max_memory_bytes < 600e6
    assert lowered.memory_budget_bytes < lowered.max_memory_bytes
    monkeypatch.setenv("STATBOOK_MAX_MEMORY_BYTES", "1500000000")
    assert settings.Settings().max_memory_bytes == 1_500_000_000
