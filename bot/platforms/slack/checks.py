"""Check both tokens, the app's scopes and the bot's channels."""

import json
from collections.abc import Sequence
from importlib.resources import files

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.errors import GreenroomError
from bot.events import Place
from bot.operations.diagnosis import Diagnosis
from bot.platforms.slack.client import slack_tokens
from bot.platforms.slack.link import APP_TOKEN, BOT_TOKEN, signing_in
from bot.platforms.slack.web import web_client
from bot.platforms.slack.workspace import PLATFORM, Workspace
from bot.settings import Settings


async def check_slack(settings: Settings, places: Sequence[Place]) -> list[Diagnosis]:
    """Open no socket, which would take events away from a running bot."""
    try:
        bot_token, app_token = slack_tokens(settings)
        web = web_client(bot_token, settings.slack_api_url)
        async with signing_in(web, BOT_TOKEN):
            identity = await web.auth_test()
        async with signing_in(web, APP_TOKEN):
            await web.apps_connections_open(app_token=app_token)
    except GreenroomError as error:
        return [Diagnosis.failed(PLATFORM, str(error))]
    workspace = Workspace(web, identity, settings)
    found = [Diagnosis.ok(PLATFORM, f"Both tokens work, for {workspace.name}.")]
    if missing := _missing_scopes(identity):
        advice = "Give it the output of `greenroom slack-manifest`, and install it again."
        found.append(Diagnosis.failed(PLATFORM, f"The app lacks {', '.join(missing)}. {advice}"))
    return found + [
        Diagnosis.failed(PLATFORM, f"The bot is not in {place.label}. Write /invite @Greenroom there.")
        for place in places
        if place.server == workspace.server and not await workspace.has_bot(place)
    ]


def _missing_scopes(identity: AsyncSlackResponse) -> list[str]:
    headers = {name.lower(): value for name, value in identity.headers.items()}
    if "x-oauth-scopes" not in headers:
        return []
    manifest = json.loads(files(__package__).joinpath("manifest.json").read_bytes())
    held = {scope.strip() for scope in headers["x-oauth-scopes"].split(",")}
    return [scope for scope in manifest["oauth_config"]["scopes"]["bot"] if scope not in held]
