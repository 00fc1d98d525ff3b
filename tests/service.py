"""Ways to call statbook: in this process, or as a real server."""

import asyncio
import base64
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import httpx
import psutil

from statbook_kit.pace import time_limit


class InThisProcess:
    """Stands in for the pool of workers, so that a test can patch what a job runs, and starts nothing."""

    def __init__(self, limits):
        self.limits = limits

    async def serve(self, job, body, deliver):
        content = bytearray(await body.start())
        while not body.complete:
            content += await body.next_chunk()
        with time_limit(self.limits.max_work_seconds):
            answer = job.answer(memoryview(bytes(content)), self.limits)
        await deliver(answer)


class Client:
    def __init__(self, **settings):
        from statbook.app import create_app
        from statbook.settings import Settings

        settings = Settings(access_log=False, **settings)
        self.app = create_app(settings, InThisProcess(settings))

    def request(self, method, path, **options):
        async def send():
            async with httpx.AsyncClient(transport=httpx.ASGITransport(self.app), base_url="http://statbook") as client:
                return await client.request(method, path, **options)

        return asyncio.run(send())

    def call(self, path, body=None):
        """GET, or POST with a body: bytes as they are, or a dict that may hold arrays and a file's bytes."""
        if body is None:
            return self.request("GET", path)
        content = body if isinstance(body, bytes) else json.dumps(body, default=as_json)
        return self.request("POST", path, content=content, headers={"content-type": "application/json"})

    def upload(self, path, file, **fields):
        """POST a file's bytes and the other fields as a form."""
        return self.send_form(path, fields | {"file": file})

    def send_form(self, path, fields):
        """POST the fields as a form, with or without a file."""
        parts = [
            (name, ("table" if name == "file" else None, item if isinstance(item, str | bytes) else json.dumps(item)))
            for name, value in as_form(fields).items()
            for item in (value if isinstance(value, list | tuple) else [value])
            if item is not None
        ]
        return self.request("POST", path, files=parts)

    def ok(self, path, body=None):
        response = self.call(path, body)
        assert response.status_code == 200, response.text
        return response.json()

    def refused(self, path, body=None, status=422):
        response = self.call(path, body)
        assert response.status_code == status, response.text[:500]
        assert response.headers["content-type"] == "application/problem+json"
        return response.json()

    def remedied(self, path, body, code):
        """Expect that refusal, and return the response to each of its remedies, none of which may meet it again.

        For a table's text or file, each remedy is also sent as a form, and must give the same response.
        """
        problem = self.refused(path, body)
        assert problem["code"] == code, problem
        assert problem["remedies"], problem
        responses = [self.call(path, body | remedy["fields"]) for remedy in problem["remedies"]]
        for remedy, response in zip(problem["remedies"], responses, strict=True):
            assert response.status_code == 200 or response.json()["detail"] != problem["detail"]
            if "csv" in body or isinstance(body.get("file"), bytes):
                in_a_form = self.send_form(path, body | remedy["fields"])
                assert in_a_form.json() == response.json(), f"{remedy} means something else in a form"
        return responses

    def fit(self, method, **body):
        return self.ok(f"/v1/regression/{method}", body)

    def refused_fit(self, method, **body):
        return self.refused(f"/v1/regression/{method}", body)


def as_json(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value.tolist()


def as_form(fields):
    """A list of plain values is a repeated field; an object, or a list of objects, is JSON text."""

    def is_json(value):
        return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, dict | list) for v in value))

    plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in fields.items()}
    return {name: json.dumps(value, default=as_json) if is_json(value) else value for name, value in plain.items()}


class Server(NamedTuple):
    url: str
    process: subprocess.Popen

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(*options, command=("-m", "statbook", "serve"), log=subprocess.DEVNULL, address=None, **environment):
    host, port = address or ("127.0.0.1", free_port())
    arguments = [sys.executable, *command, "--host", host, "--port", str(port), *options]
    process = subprocess.Popen(arguments, env=os.environ | environment, stdout=log, stderr=log)
    try:
        wait_until_up(url := f"http://{host}:{port}", process)
        yield Server(url, process)
    finally:
        process.terminate()
        process.wait()


def wait_until_up(url, process):
    deadline = time.monotonic() + 60
    with httpx.Client() as client:
        while process.poll() is None and time.monotonic() < deadline:
            try:
                return client.get(f"{url}/healthz")
            except httpx.TransportError:
                time.sleep(0.02)
    raise RuntimeError(f"{process.args} did not start")


if __name__ == "__main__":  # run a command while a server answers at $STATBOOK_URL
    with running() as server:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"STATBOOK_URL": server.url})
    sys.exit(status)
