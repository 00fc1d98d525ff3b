import asyncio
import contextlib
import json
from typing import Annotated

import pytest
from fastapi import Depends, FastAPI, Header, HTTPException

from statbook.app import describe_api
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


@pytest.mark.parametrize("guarded", ["route", "router", "app", None])
def test_dependencies_are_honoured_wherever_they_are_given(guarded):
    def guards(place):
        return [Depends(deny)] if place == guarded else []

    router, app = operations("/v1", "tests"), FastAPI(dependencies=guards("app"))
    router.dependencies += guards("router")
    router.post("/double", dependencies=guards("route"))(double)
    add_operations(app, router)
    api = client_of(app)
    for path in ("/v1/double", "/v1/Double"):
        assert api.call(path, {"number": 2}).status_code == (401 if guarded else 200)
    assert api.request("POST", "/v1/double", json={"number": 2}, headers={"key": "open"}).json() == {"number": 4}
    app.dependency_overrides[deny] = lambda: None
    assert api.ok("/v1/double", {"number": 2}) == {"number": 4}


def test_the_dependencies_of_the_app_guard_every_operation():
    api = client_of(describe_api(dependencies=[Depends(deny)]))
    for path, methods in api.app.openapi()["paths"].items():
        assert [api.request(method, path).status_code for method in methods] == [401]


def test_operations_that_were_added_with_include_router_are_refused_at_start_up():
    router, app = operations("/v1", "tests"), FastAPI()
    router.post("/double")(double)
    app.include_router(router, dependencies=[Depends(deny)])

    async def start():
        async with app.router.lifespan_context(app):
            pass

    with pytest.raises(TypeError, match="add_operations"):
        asyncio.run(start())


def test_a_whole_app_that_is_included_in_another_never_skips_its_guard():
    outer = FastAPI()
    with contextlib.suppress(TypeError):
        outer.include_router(describe_api().router, dependencies=[Depends(deny)])
        assert client_of(outer).call("/healthz").status_code == 401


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
    assert client_of(app).refused("/v1/private", status=500)["code"] == "internal_error"
    line = capfd.readouterr().out
    assert (json.loads(line)["error"], "private" in line) == ("KeyError", False)
