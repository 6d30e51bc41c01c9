"""HTTP in and out: reads a request, checks it against the spec, applies faults, writes the answer."""

import asyncio
import json
import re
import traceback
from dataclasses import dataclass, field
from http import HTTPStatus

from aiohttp import web

from . import rest, spec
from .limits import Refusal

RETRY_AFTER = 0.05


@dataclass
class Request:
    method: str
    path: str  # Without the /api/v10 prefix.
    query: dict[str, str]
    content_type: str
    authorization: str | None = field(repr=False)
    json: dict | list | None = None  # The JSON body, or a multipart body's payload_json.
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    status: int | None = None

    @property
    def body(self):
        return self.json or {}

    def __str__(self):
        return f"{self.method} {self.path}"


@dataclass
class Fault:
    method: str
    pattern: str
    status: int | None  # None: carry the request out, and never answer.
    times: int = 1
    code: int = 0
    hits: int = 0

    def matches(self, request):
        return (
            self.hits < self.times and self.method == request.method and re.search(self.pattern, request.path)
        )


class Transport:
    def __init__(self, discord):
        self.discord = discord
        self.faults: list[Fault] = []
        self.spec = spec.load()

    async def serve(self, raw):
        request = await _read(raw)
        self.discord.requests.append(request)
        if self.spec:
            self.discord.violations.extend(f"{request}: {text}" for text in self.spec.problems(request))
        fault = next((fault for fault in self.faults if fault.matches(request)), None)
        response = _failure(fault) if fault and fault.status else self._carry_out(request)
        request.status = response.status
        if fault:
            fault.hits += 1
            if fault.status is None:
                await asyncio.Event().wait()  # Cancelled when the client goes or the server stops.
        return response

    def _carry_out(self, request):
        try:
            data = rest.handle(self.discord, request)
        except Refusal as refusal:
            refusal.request = request
            self.discord.refusals.append(refusal)
            return _json({"code": refusal.code, "message": refusal.message}, refusal.status)
        except Exception:  # noqa: BLE001 - A client would retry a 500 and hide it; this fails the test.
            self.discord.violations.append(f"{request}: the stand-in failed\n{traceback.format_exc()}")
            return _json({"code": 0, "message": "400: Bad Request"}, 400)
        return web.Response(status=204) if data is None else _json(data)


async def _read(raw):
    path = "/" + raw.match_info["path"]
    request = Request(raw.method, path, dict(raw.query), raw.content_type, raw.headers.get("Authorization"))
    if raw.content_type == "multipart/form-data":
        async for part in await raw.multipart():
            if part.name == "payload_json":
                request.json = json.loads(await part.read())
            else:
                request.files[part.filename] = bytes(await part.read())
    elif body := await raw.read():
        request.json = json.loads(body)
    return request


def _json(data, status=200, headers=None):
    # discord.py reads JSON only if the content type has no charset, which json_response would add.
    body = json.dumps(data).encode()
    return web.Response(body=body, status=status, headers=headers, content_type="application/json")


def _failure(fault):
    if fault.status != HTTPStatus.TOO_MANY_REQUESTS:
        return _json({"code": fault.code, "message": HTTPStatus(fault.status).phrase}, fault.status)
    # Without Via, discord.py takes a 429 for a Cloudflare ban and gives up.
    headers = {"Via": "1.1 google", "Retry-After": "1", "X-RateLimit-Scope": "user"}
    data = {"message": "You are being rate limited.", "retry_after": RETRY_AFTER, "global": False}
    return _json(data, fault.status, headers)
