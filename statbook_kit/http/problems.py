"""Errors as RFC 9457 problem details."""

import difflib
import traceback
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from starlette.responses import Response

from statbook_kit import errors
from statbook_kit.codes import ErrorCode
from statbook_kit.errors import InputError, clip, quote
from statbook_kit.http.schemas import MOST_ERRORS, Remedy, Schema, to_json

MEDIA_TYPE = "application/problem+json"
_HEADERS = {408: {"Connection": "close"}, 503: {"Retry-After": "2"}}
_RENAMED_STATUSES = {413: "Content Too Large", 422: "Unprocessable Content"}  # Python has these only from 3.13
_CODE_OF_STATUS: dict[int, ErrorCode] = {
    400: "unreadable_body",
    404: "not_found",
    405: "method_not_allowed",
    408: "too_slow",
    413: "too_large",
    415: "unsupported_media_type",
    500: "internal_error",
    503: "busy",
}

Location = Sequence[str | int]


class FieldError(Schema):
    """One mistake in a request."""

    pointer: str | None = None
    """Where the mistake is in the body, as a JSON pointer such as `/x/2/1`."""
    parameter: str | None = None
    """The query or path parameter at fault."""
    detail: str
    """What is wrong, and what to change."""


class Problem(Schema):
    """Why a request was refused (RFC 9457)."""

    type: str
    """Always `about:blank`: `code` says what kind of problem it is."""
    title: str
    """The name of the status."""
    status: int
    """The HTTP status."""
    code: str
    """A stable name for the kind of problem, such as `unknown_column` or `doubtful_rows`. More may be added."""
    detail: str
    """What is wrong, and what to change."""
    errors: list[FieldError]
    """The fields at fault, 20 at most."""
    remedies: list[Remedy]
    """The changes of options that would mend the request, one for each sensible reading. It may be empty."""


class ProblemError(Exception):
    """Ends a request with a problem response."""

    def __init__(
        self,
        status: int,
        detail: str,
        where: Location = (),
        more: Iterable[tuple[Location, str]] = (),
        *,
        code: ErrorCode | None = None,
        remedies: Iterable[errors.Remedy] = (),
    ):
        super().__init__(detail)
        self.status = status
        self.code = code or _CODE_OF_STATUS.get(status, "invalid_request")
        self.remedies = list(remedies)
        self.mistakes = [(where, detail), *more]

    def response(self, in_body: bool, headers: Mapping[str, str] | None = None) -> Response:
        at_fault = [
            FieldError(pointer=_pointer(where), detail=detail)
            if in_body
            else FieldError(parameter=clip(str(where[0])) if where else None, detail=detail)
            for where, detail in self.mistakes
            if where or self.status == 422
        ]
        title = _RENAMED_STATUSES.get(self.status) or HTTPStatus(self.status).phrase
        remedies = [Remedy(description=description, fields=fields) for description, fields in self.remedies]
        problem = Problem(
            type="about:blank",
            title=title,
            status=self.status,
            code=self.code,
            detail=str(self),
            errors=at_fault,
            remedies=remedies,
        )
        return Response(to_json(problem), self.status, _HEADERS.get(self.status, headers), MEDIA_TYPE)


class ParameterError(ProblemError):
    """A mistake in the URL of a request that also has a body."""

    def response(self, in_body: bool, headers: Mapping[str, str] | None = None) -> Response:
        return super().response(False, headers)


class Fault(NamedTuple):
    """What may be logged of a fault of ours. An exception's message may quote a user's data, so it is left out."""

    kind: str
    traceback: list[str]
    detail: str = "statbook has a fault."  # for the caller

    @staticmethod
    def of(error: BaseException) -> "Fault":
        if isinstance(error, FaultError):
            return error.args[0]
        return Fault(type(error).__name__, traceback.format_tb(error.__traceback__))


class FaultError(Exception):
    """Carries the `Fault` of another process."""


def as_problem(error: ProblemError | InputError) -> ProblemError:
    if isinstance(error, ProblemError):
        return error
    return ProblemError(422, str(error), error.where, code=error.code, remedies=error.remedies)


def invalid(error: ValidationError, schema: type[BaseModel], in_body: bool = True) -> ProblemError:
    """Put pydantic's findings in our words, with nothing of the input but the offending name or cell."""
    details = error.errors(include_url=False)
    details.sort(key=lambda detail: detail["type"] != "extra_forbidden")  # a typo explains a missing field
    (where, first), *more = (_reworded(detail, schema, in_body) for detail in details[:MOST_ERRORS])
    if details[0]["type"] == "extra_forbidden" and len(where) == 1 and schema.model_fields:
        first += f" The known ones are {', '.join(sorted(schema.model_fields))}."
    if refusal := _own_refusal(details[0]):
        return ProblemError(422, first, where, more, code=refusal.code, remedies=refusal.remedies)
    return ProblemError(422, first, where, more)


def repeated(name: str, where: Location) -> ProblemError:
    return ProblemError(422, f"{quote(name)} is given twice. Give it once.", (*where, name))


def _own_refusal(detail: ErrorDetails) -> InputError | None:
    """A field's validator may raise an InputError, whose message, code and remedies then go out unchanged."""
    cause = detail.get("ctx", {}).get("error")
    return cause if isinstance(cause, InputError) else None


def _reworded(detail: ErrorDetails, schema: type[BaseModel], in_body: bool) -> tuple[Location, str]:
    where, given = detail["loc"], detail["input"]
    if refusal := _own_refusal(detail):
        return where or refusal.where, str(refusal)
    name = _pointer(where) if in_body and len(where) > 1 else clip(str(where[0])) if where else "The body"
    match detail["type"]:
        case "extra_forbidden":
            known = list(schema.model_fields) if len(where) == 1 else []
            close = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.65)
            remedy = f"Did you mean {close[0]}?" if close else "Check its spelling, or leave it out."
            return where, f"{name} is not known here. {remedy}"
        case "missing":
            return where, f"{name} is required."
        case "list_type" if len(where) == 2 and isinstance(where[1], int):
            return where, f"{name} should be a row of numbers. Write a single column as [[1], [2], …]."
        case "ragged":
            return (*where, detail["ctx"]["row"]), f"{name}: {detail['msg']}."
        case "model_type" | "is_instance_of":
            return where, f"{name} must be a JSON object. /docs lists its fields."
    shown = ""
    if given is None or isinstance(given, bool):
        shown = {None: ", not null", True: ", not true", False: ", not false"}[given]
    elif isinstance(given, str | int | float) and detail["msg"].startswith("Input"):
        shown = (
            f", not {'the text ' * in_body}'{clip(given)}'" if isinstance(given, str) else f", not {clip(str(given))}"
        )
    rule = detail["msg"].removeprefix("Value error, ").partition(", unable to parse")[0]
    if detail["type"] == "finite_number" and str(where[0]).startswith("df"):
        shown += ". Write an infinite df as 1e30"
    return where, f"{name}{rule.removeprefix('Input') if rule.startswith('Input') else f': {rule}'}{shown}."


def _pointer(where: Location) -> str:
    return "".join("/" + clip(str(step)).replace("~", "~0").replace("/", "~1") for step in where)
