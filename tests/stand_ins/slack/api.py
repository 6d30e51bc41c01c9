"""The Web API methods that Greenroom may call, with Slack's scopes, refusals and rates."""

import asyncio
import json
import math
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web

from . import limits
from .limits import Refusal
from .world import Message, new_id


@dataclass
class Fault:
    method: str
    status: int | None = 200
    """With None, the request is carried out and its connection is cut."""
    error: str = "internal_error"
    times: int = 1
    delay: float = 0
    answer: dict | str | None = None
    """Sent in the place of Slack's own, as a proxy might."""


class Api:
    def __init__(self, slack):
        self.slack = slack
        self.calls, self.faults = [], []
        self.scopes_used = set()
        self.throttled = 0
        self.post_burst = 100  # Slack allows "short bursts" above one post a second, and gives no number.
        self.uploads = {}
        self._allowances = {}
        self._times = defaultdict(list)

    async def serve(self, request):
        method = request.match_info["method"]
        given = await request.json() if request.content_type == "application/json" else await request.post()
        body = {**request.query, **given}
        self.calls.append((method, body))
        fault = next((each for each in self.faults if each.method == method and each.times), None)
        if fault:
            fault.times -= 1
            await asyncio.sleep(fault.delay)
            if isinstance(fault.answer, str):
                return web.Response(text=fault.answer, status=fault.status)
            if fault.answer is not None:
                return web.json_response(fault.answer, status=fault.status)
            if fault.status and not fault.delay:
                return _failure(fault.error, fault.status, wait=0)
        if wait := self._wait(method, body):
            self.throttled += 1
            return _failure("ratelimited", 429, wait)
        try:
            self._admit(method, body, request.headers.get("Authorization"))
            answer = await getattr(self, method.replace(".", "_").lower())(body)
        except Refusal as refusal:
            if refusal.violation:
                self.slack.violations.append(f"{method}: {refusal.violation}")
            return _failure(refusal.error)
        if fault and fault.status is None:
            request.transport.abort()
        return web.json_response(
            {"ok": True} | answer, headers={"x-oauth-scopes": ",".join(self.slack.scopes)}
        )

    def need(self, scope):
        self.scopes_used.add(scope)
        if scope and scope not in self.slack.scopes:
            raise Refusal("missing_scope", f"the manifest lacks {scope}")

    def _admit(self, method, body, authorization):
        if method not in limits.METHODS:
            raise Refusal("unknown_method", "Greenroom has no business with this method")
        token = self.slack.app_token if method == "apps.connections.open" else self.slack.bot_token
        if authorization != f"Bearer {token}":
            raise Refusal("invalid_auth")
        scope, required, optional, _ = limits.METHODS[method]
        self.need(scope)
        if not set(required.split()) <= body.keys() <= {*required.split(), *optional.split()}:
            raise Refusal("invalid_arguments", f"it does not take {sorted(body)}")

    def _wait(self, method, body):
        now = time.monotonic()
        recent = self._times[method] = [at for at in self._times[method] if now - at < 60]
        if method in limits.METHODS and len(recent) >= limits.METHODS[method][3]:
            return math.ceil(recent[0] + 60 - now)
        if method == "chat.postMessage":
            left, then = self._allowances.get(body.get("channel"), (self.post_burst, now))
            left = min(self.post_burst, left + now - then)
            if left < 1:
                return 1
            self._allowances[body.get("channel")] = (left - 1, now)
        recent.append(now)
        return 0

    def _channel(self, wanted, posting=True):
        channel = next((each for each in self.slack.channels if each.id == wanted), None)
        if channel is None or (channel.kind != "channel" and not channel.has_bot):
            raise Refusal("channel_not_found")
        if posting and not channel.has_bot:
            raise Refusal("not_in_channel")
        return channel

    async def auth_test(self, _):
        slack = self.slack
        ids = {"team_id": slack.team, "user_id": slack.bot.id, "bot_id": "B0GREEN"}
        return {"url": "https://wonderland.slack.com/", "team": "Wonderland", "user": "greenroom"} | ids

    async def apps_connections_open(self, _):
        self.slack.gateway.tickets.add(ticket := secrets.token_hex(8))
        return {"url": f"{self.slack.url.replace('http', 'ws')}/link?ticket={ticket}"}

    async def users_info(self, body):
        if body["user"] not in self.slack.members:
            raise Refusal("user_not_found")
        return {"user": self.slack.members[body["user"]].json()}

    async def conversations_info(self, body):
        channel = self._channel(body["channel"], posting=False)
        self.need(limits.READ_SCOPES[channel.kind])
        return {"channel": {"id": channel.id, "name": channel.name, "is_member": channel.has_bot}}

    async def chat_postmessage(self, body):
        member = self.slack.members.get(body["channel"])
        channel = self.slack.direct(member) if member else self._channel(body["channel"])
        if body.keys() & {"username", "icon_url", "icon_emoji"}:
            self.need("chat:write.customize")
        self.slack.check(body)
        message = Message(channel, body)
        await self.slack.publish(message)
        return {"channel": channel.id, "ts": message.ts, "message": message.json()}

    def _own_post(self, body):
        post = next((each for each in self._channel(body["channel"]).posts if each.ts == body["ts"]), None)
        if post is None:
            raise Refusal("message_not_found")
        return post

    async def chat_update(self, body):
        post = self._own_post(body)
        self.slack.check(body)
        post.body |= {"blocks": body["blocks"]}
        await self.slack.edit(post, body["text"])
        return {"channel": post.channel.id, "ts": post.ts}

    async def chat_delete(self, body):
        await self.slack.delete(post := self._own_post(body))
        return {"channel": post.channel.id, "ts": post.ts}

    async def chat_postephemeral(self, body):
        channel = self._channel(body["channel"])
        self.slack.check(body)
        self.slack.private.append(message := Message(channel, body, seen_by=self.slack.members[body["user"]]))
        return {"message_ts": message.ts}

    async def views_open(self, body):
        interaction = self.slack.interactions.get(body["trigger_id"])
        if interaction is None or interaction.view:
            raise Refusal("exchanged_trigger_id", "a trigger opens one view")
        if time.monotonic() - interaction.began > limits.ACK_SECONDS:
            raise Refusal("expired_trigger_id")
        limits.check_view(body["view"])
        if any(limits.parts(body["view"], "file_input")):
            self.need("files:read")
        interaction.view = body["view"] | {"id": new_id("V"), "team_id": self.slack.team}
        return {"view": interaction.view}

    async def files_getuploadurlexternal(self, body):
        if int(body["length"]) == 0:
            raise Refusal("missing_argument", "a file is empty")
        self.uploads[file := new_id("F")] = dict(body)
        return {"file_id": file, "upload_url": f"{self.slack.url}/upload/{file}"}

    async def take_upload(self, request):
        self.uploads[request.match_info["file"]]["content"] = content = await request.read()
        return web.Response(text=f"OK - {len(content)}")

    async def files_completeuploadexternal(self, body):
        listed = json.loads(body["files"])
        uploads = [self.uploads.pop(file["id"], {}) for file in listed]
        if any("content" not in each or len(each["content"]) != int(each["length"]) for each in uploads):
            raise Refusal("file_not_found", "a file was not uploaded as announced, or was shared twice")
        files = {upload["filename"]: upload["content"] for upload in uploads}
        thread = {"thread_ts": body["thread_ts"]} if "thread_ts" in body else {}
        await self.slack.publish(Message(self._channel(body["channel_id"]), thread, files=files))
        return {"files": listed}


def _failure(error, status=200, wait=0):
    headers = {"Retry-After": str(wait)} if status == 429 else {}
    return web.json_response({"ok": False, "error": error}, status=status, headers=headers)
