"""Serve /healthz and /metrics."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.app import Theatre
from bot.errors import GreenroomError
from bot.settings import PREFIX
from bot.storage.connection import SQL_ERRORS

DATABASE_SECONDS = 5
LEAST_FREE_BYTES = 16 << 20


@asynccontextmanager
async def serving_endpoints(theatre: Theatre, platforms: Collection[str]) -> AsyncIterator[None]:
    """Listen, if a port is set."""
    host, port = theatre.app.settings.metrics_host, theatre.app.settings.metrics_port
    if port is None:
        yield
        return

    async def health(_: web.Request) -> web.Response:
        checks = {name: theatre.vitals.is_connected(name) for name in platforms} | await _storage(theatre)
        healthy = all(checks.values())
        status = HTTPStatus.OK if healthy else HTTPStatus.SERVICE_UNAVAILABLE
        return web.json_response({"healthy": healthy, "checks": checks}, status=status)

    async def metrics(_: web.Request) -> web.Response:
        body = await asyncio.to_thread(generate_latest, theatre.vitals.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", metrics)])
    await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=1)).setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise GreenroomError(f"Cannot listen on {host}:{port} ({PREFIX}METRICS_PORT): {error}") from error
        yield
    finally:
        await runner.cleanup()


async def _storage(theatre: Theatre) -> dict[str, bool]:
    app = theatre.app
    try:
        async with asyncio.timeout(DATABASE_SECONDS):
            await app.storage.schedules.get("")
        answers = True
    except (TimeoutError, *SQL_ERRORS):
        answers = False
    disk = await asyncio.to_thread(shutil.disk_usage, app.settings.data_dir)
    return {"database": answers, "disk": disk.free >= LEAST_FREE_BYTES}
