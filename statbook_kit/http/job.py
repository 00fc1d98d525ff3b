"""One call of an endpoint, from its body's bytes to its answer's."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.responses import Response

from statbook_kit.errors import InputError
from statbook_kit.http.limits import Limits
from statbook_kit.http.media import read_body
from statbook_kit.http.problems import ProblemError, as_problem
from statbook_kit.http.schemas import to_json

ASK_FOR_LESS = "Ask for less at a time: fewer rows, features or responses, or less in include."


class Job(NamedTuple):
    """It is pickled, so the endpoint must be a module's own function."""

    endpoint: Callable[..., Any]
    arguments: dict[str, Any]  # those from the URL
    takes_limits: bool
    body_schema: type[BaseModel] | None = None
    content_type: str = ""

    def answer(self, body: memoryview, limits: Limits) -> Response:
        try:
            response = written(self.call(body, limits))
            limits.check("max_answer_bytes", len(response.body), "bytes in the answer", ASK_FOR_LESS)
        except (ProblemError, InputError) as error:
            return as_problem(error).response(in_body=self.body_schema is not None)
        except MemoryError:
            return out_of_memory(limits).response(in_body=self.body_schema is not None)
        return response

    def call(self, body: memoryview, limits: Limits) -> Any:
        arguments = self.arguments | ({"limits": limits} if self.takes_limits else {})
        if self.body_schema:
            arguments["body"] = read_body(body, self.content_type, self.body_schema, limits)
        try:
            return self.endpoint(**arguments)
        except ValidationError as error:
            if not (fields := [each["loc"][0] for each in error.errors() if each["type"] == "finite_number"]):
                raise
            remedy = "Change the data's units to bring them nearer to 1."
            raise ProblemError(
                422, f"The result's {fields[0]} is too large for a double. {remedy}", code="beyond_double"
            ) from None


def written(result: BaseModel | Response) -> Response:
    return result if isinstance(result, Response) else Response(to_json(result), media_type="application/json")


def out_of_memory(limits: Limits) -> ProblemError:
    limit = f"the limit of {limits.max_memory_bytes:,} bytes (STATBOOK_MAX_MEMORY_BYTES)"
    return ProblemError(422, f"This request needs more memory than {limit}. {ASK_FOR_LESS}", code="too_large")
