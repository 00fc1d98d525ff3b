import json
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException

from statbook.observe import Observer
from statbook_kit.http.operation import add_operations, operations
from statbook_kit.http.schemas import BodySchema, Schema
from tests.service import Client


class Question(BodySchema):
    number: int


class Answer(Schema):
    number: int


def double(body: Question) -> Answer:
    return Answer(number=2 * body.number)


def deny(key: Annotated[str | None, Header()] = None):
    if key != "open":
        raise HTTPException(401)


def client_of(app):
    api = Client()
    app.state, api.app = api.app.state, app
    return api


@pytest.mark.parametrize("guarded", ["route", "router", "inclusion", "app", None])
def test_dependencies_are_honoured_wherever_they_are_given(guarded):
    def guards(place):
        return [Depends(deny)] if place == guarded else []

    router, app = operations("/v1", "tests"), FastAPI(dependencies=guards("app"))
    router.dependencies += guards("router")
    router.post("/double", dependencies=guards("route"))(double)
    if guarded in ("inclusion", None):
        app.include_router(router, dependencies=guards("inclusion"))
    else:
        add_operations(app, router)
    api = client_of(app)
    assert api.call("/v1/double", {"number": 2}).status_code == (401 if guarded else 200)
    assert api.request("POST", "/v1/double", json={"number": 2}, headers={"key": "open"}).json() == {"number": 4}


def test_an_endpoint_that_asks_for_what_it_would_not_get_is_refused():
    def private(user: Annotated[None, Depends(deny)]) -> Answer: ...

    with pytest.raises(TypeError, match="user"):
        operations("/v1", "tests").get("/private")(private)


def test_a_fault_on_the_event_loop_is_logged_without_its_message(capfd):
    async def broken(name: str) -> Answer:
        raise KeyError(name)

    router, app = operations("/v1", "tests"), FastAPI()
    router.get("/{name}")(broken)
    add_operations(app, router)
    app.add_middleware(Observer, access_log=False)
    client_of(app).refused("/v1/private", status=500)
    line = capfd.readouterr().out
    assert (json.loads(line)["error"], "private" in line) == ("KeyError", False)
