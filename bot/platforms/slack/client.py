"""The connection to Slack."""

import logging
from collections.abc import Callable

from bot.app import Theatre
from bot.conversation.lanes import Lanes
from bot.errors import GreenroomError
from bot.platforms.slack.intake import Intake
from bot.platforms.slack.link import APP_TOKEN, BOT_TOKEN, Link, signing_in
from bot.platforms.slack.routing import bolt_app
from bot.platforms.slack.slash import Slash
from bot.platforms.slack.stage import SlackStage
from bot.platforms.slack.web import web_client
from bot.platforms.slack.workspace import PLATFORM, Workspace
from bot.settings import Settings

log = logging.getLogger(__name__)

SWAPPED = "GREENROOM_SLACK_BOT_TOKEN and GREENROOM_SLACK_APP_TOKEN are swapped. The bot's begins with xoxb-."


async def serve_slack(theatre: Theatre, announce: Callable[[str], None]) -> None:
    """Join Slack's events to the conversations, the commands and the audit, until cancelled."""
    app = theatre.app
    bot_token, app_token = slack_tokens(app.settings)
    web = web_client(bot_token, app.settings.slack_api_url)
    async with signing_in(web, BOT_TOKEN):
        workspace = Workspace(web, await web.auth_test(), app.settings)
    await app.erasure.server_joined(workspace.server, workspace.bot_user)

    stage, work = SlackStage(workspace), Lanes(max_per_lane=1)
    conversations = theatre.conversations(stage)
    intake = Intake(app, conversations, workspace, work)
    bolt = bolt_app(workspace, intake, Slash(theatre, conversations, workspace, stage), work)

    def on_open() -> None:
        announce(
            f"Connected to the Slack workspace {workspace.name} ({workspace.team}). "
            "Write /invite @Greenroom in a channel, and then /character host."
        )
        work.add(object(), theatre.audit_service(PLATFORM, stage).run)

    try:
        try:
            await conversations.resume(PLATFORM, answer=True)
        except Exception:
            log.exception("The turns from before the restart could not be resumed")
        link = Link(bolt, web, app_token)
        with theatre.vitals.serving(PLATFORM, lambda: link.is_open, lambda: conversations.waiting):
            await link.keep_open(on_open)
    finally:
        try:
            await conversations.close(app.settings.drain_seconds)
        finally:  # Only now, since cancelling an event's work cancels the turns that it waits for.
            await work.close()


def slack_tokens(settings: Settings) -> tuple[str, str]:
    """Give the bot's token and the app's, or say which is missing or of the wrong kind."""
    secrets = (settings.slack_bot_token, settings.slack_app_token)
    bot, app = (
        secret.get_secret_value().removeprefix("Bearer ").strip() if secret else "" for secret in secrets
    )
    if bot.startswith("xapp-") and app.startswith("xox"):
        raise GreenroomError(SWAPPED)
    # A member's own token (xoxp-) would let the characters post as that member.
    for token, wrong_kinds, wanted in ((bot, ("xapp-", "xoxp-"), BOT_TOKEN), (app, ("xox",), APP_TOKEN)):
        if not token or token.startswith(wrong_kinds) or not (token.isascii() and token.isprintable()):
            raise GreenroomError(f"Set {wanted}.")
    return bot, app
