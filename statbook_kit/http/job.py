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


class Answer(NamedTuple):
    """A response that is ready to be sent."""

    status: int
    headers: list[tuple[bytes, bytes]]
    content: bytes | memoryview

    @staticmethod
    def of(result: BaseModel | Response) -> "Answer":
        if isinstance(result, Response):
            return Answer(result.status_code, result.raw_headers, result.body)
        content = to_json(result)
        headers = [(b"content-length", b"%d" % len(content)), (b"content-type", b"application/json")]
        return Answer(200, headers, content)


class Handler(NamedTuple):
    """An endpoint and what it takes. It is pickled, so the endpoint must be a module's own function."""

    endpoint: Callable[..., Any]
    takes_limits: bool
    body_schema: type[BaseModel] | None

    def refusal(self, error: ProblemError | InputError) -> Answer:
        return Answer.of(as_problem(error).response(in_body=self.body_schema is not None))


class Job(NamedTuple):
    """What a request asks for. Its body is given apart, as bytes."""

    handler: Handler
    arguments: dict[str, Any]  # those from the URL
    content_type: str

    def answer(self, body: memoryview, limits: Limits) -> Answer:
        try:
            answer = Answer.of(self.call(body, limits))
            limits.check("max_answer_bytes", len(answer.content), "bytes in the answer", ASK_FOR_LESS)
        except (ProblemError, InputError) as error:
            return self.handler.refusal(error)
        except MemoryError:
            return self.handler.refusal(out_of_memory(limits))
        return answer

    def call(self, body: memoryview, limits: Limits) -> Any:
        endpoint, takes_limits, body_schema = self.handler
        arguments = self.arguments | ({"limits": limits} if takes_limits else {})
        if body_schema:
            arguments["body"] = read_body(body, self.content_type, body_schema, limits)
        try:
            return endpoint(**arguments)
        except ValidationError as error:
            if not (fields := [each["loc"][0] for each in error.errors() if each["type"] == "finite_number"]):
                raise
            remedy = "Change the data's units to bring them nearer to 1."
            raise ProblemError(
                422, f"The result's {fields[0]} is too large for a double. {remedy}", code="beyond_double"
            ) from None


def out_of_memory(limits: Limits) -> ProblemError:
    limit = f"the limit of {limits.max_memory_bytes:,} bytes (STATBOOK_MAX_MEMORY_BYTES)"
    return ProblemError(422, f"This request needs more memory than {limit}. {ASK_FOR_LESS}", code="too_large")
