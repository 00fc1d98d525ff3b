"""Every setting, read from `STATBOOK_*` variables."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from statbook.container import available_memory, limits_within
from statbook_kit.errors import InputError
from statbook_kit.http.limits import Limits


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _openblas_threads() -> int | None:
    threads = os.environ.get("OPENBLAS_NUM_THREADS", "")
    return int(threads) or None if threads.isdecimal() else None


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="STATBOOK_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt | None = None  # one for each core, up to 8
    blas_threads: PositiveInt | None = Field(default_factory=_openblas_threads)  # None: 1, with idle cores for folds
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split_commas)] = []
    access_log: bool = True
    lame_duck_seconds: int = Field(0, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _follow_the_container(cls, given: dict[str, Any]) -> dict[str, Any]:
        return limits_within(available_memory()) | given


def checked(**options: Any) -> Settings:
    """Read the settings, and refuse a bad one by its variable's name."""
    try:
        return Settings(**options)
    except ValidationError as error:
        faults = (f"STATBOOK_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise InputError("; ".join(faults)) from None
