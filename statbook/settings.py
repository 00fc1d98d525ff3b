"""Every setting, read from `STATBOOK_*` variables."""

from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from api_kit.limits import Limits


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="STATBOOK_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt | None = None  # one for each core, up to 4
    blas_threads: PositiveInt | None = None  # the cores, shared among the workers
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split_commas)] = []
    access_log: bool = True
    lame_duck_seconds: int = Field(0, ge=0)
