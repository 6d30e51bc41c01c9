import json
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest
from pydantic import SecretStr

from bot.app import open_app
from bot.audit.schedule import Schedule
from bot.events import Place
from bot.operations.model_checks import check_models
from bot.operations.storage_checks import check_storage
from bot.platforms.discord.checks import check_discord
from bot.platforms.discord.link import Link
from bot.platforms.slack.checks import check_slack
from bot.settings import Settings
from bot.storage.hostings import Answers, Hosting
from tests.pvni.tiny import make_backbone, make_tokenizer
from tests.stand_ins.discord import FakeDiscord
from tests.stand_ins.slack import FakeSlack


def said(diagnoses, status):
    return " ".join(each.text for each in diagnoses if each.status == status)


def changed(settings, **changes):
    return Settings(**dict(settings) | changes)


async def test_discords_token_intent_and_permissions_are_each_named(settings, monkeypatch):
    monkeypatch.setattr(Link, "GUILDS_SECONDS", 0.2)
    async with FakeDiscord() as discord:
        urls = {"discord_api_url": discord.api_url, "discord_gateway_url": discord.gateway_url}
        settings, guild = (
            changed(settings, discord_token=discord.token, **urls),
            discord.add_guild("Wonderland"),
        )
        garden, mute = guild.add_channel("garden"), guild.add_channel("mute")
        places = [Place(f"discord:{guild.id}", str(each.id), name=each.name) for each in (garden, mute)]
        assert {each.status for each in await check_discord(settings, places)} == {"ok"}
        garden.deny("manage_webhooks")
        mute.deny("send_messages")
        found = await check_discord(settings, [*places, replace(places[0], channel="1", name="gone")])
        assert "#garden" in said(found, "warning")
        assert "Manage Webhooks" in said(found, "warning")
        assert all(each in said(found, "failed") for each in ("#mute", "Send Messages", "cannot find #gone"))
        assert "reset it" in said(await check_discord(changed(settings, discord_token="wrong"), []), "failed")
        discord.message_content_allowed = False
        assert "Turn on Message Content" in said(await check_discord(settings, []), "failed")
        assert (discord.commands, garden.posts) == ([], [])


async def test_slacks_tokens_scopes_and_channels_are_each_named(settings):
    async with FakeSlack() as slack:
        tokens = {"slack_bot_token": slack.bot_token, "slack_app_token": slack.app_token}
        settings, garden = (
            changed(settings, slack_api_url=slack.api_url, **tokens),
            slack.add_channel("garden"),
        )
        places = [Place(f"slack:{slack.team}", garden.id, name="garden")]
        assert {each.status for each in await check_slack(settings, places)} == {"ok"}
        garden.has_bot = False
        slack.scopes.remove("files:write")
        failed = said(await check_slack(settings, places), "failed")
        assert ("lacks files:write" in failed, "not in #garden" in failed) == (True, True)
        assert "SLACK_APP_TOKEN" in said(
            await check_slack(changed(settings, slack_app_token="xapp-no"), []), "failed"
        )


async def test_the_database_and_the_schedule_are_checked_and_left_alone(settings, clock):
    assert "will be made" in said((await check_storage(settings, clock())).diagnoses, "ok")
    assert not settings.data_dir.exists()
    async with open_app(settings, clock) as app:
        for server in ("discord:1", "discord:2"):
            await app.storage.hostings.add(Hosting(Place(server, "7"), "queen-of-hearts", Answers.ALL))
        await app.storage.schedules.put(
            Schedule("discord:1", ZoneInfo("UTC"), channel="8").planned_from(clock())
        )
    stock = await check_storage(settings, clock())
    assert "discord:1 is next audited at 2026-03-09 09:00" in said(stock.diagnoses, "ok")
    assert "discord:2 is never audited" in said(stock.diagnoses, "warning")
    assert Place("discord:1", "8") in stock.places
    clock.advance(days=9)
    assert "was due at" in said((await check_storage(settings, clock())).diagnoses, "warning")
    keyed = changed(settings, database_key=SecretStr("key"))
    assert "greenroom encrypt" in said((await check_storage(keyed, clock())).diagnoses, "failed")
    with settings.database_path.open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)
    assert "backup" in said((await check_storage(settings, clock())).diagnoses, "failed")


async def test_the_models_are_checked_without_loading_them(settings, chat_server, tmp_path, monkeypatch):
    tiny = tmp_path / "tiny"
    make_backbone(make_tokenizer()).model.save_pretrained(tiny)
    monkeypatch.setattr("bot.models.encoder.ENCODER", str(tiny))
    settings = changed(settings, audit_model=str(tiny), audit_judge=f"logprob:{tiny}", device="cpu")
    assert [(each.part, each.status) for each in await check_models(settings)] == [
        ("model", "ok"),
        ("audit model", "ok"),
        ("encoder", "ok"),
        ("audit judge", "ok"),
        ("gpu", "ok"),
    ]
    (tiny / "model.safetensors").unlink()
    assert {each.part: each.status for each in await check_models(settings) if "missing" in each.text} == {
        "audit model": "warning",
        "encoder": "failed",
        "audit judge": "warning",
    }
    chat_server.fail(401)
    found = await check_models(changed(settings, audit_model="/no/such/model", device="cpu"))
    assert ("API_KEY" in said(found, "failed"), "AUDIT_MODEL" in said(found, "warning")) == (True, True)
    assert "GREENROOM_DEVICE" in said(await check_models(changed(settings, device="abacus")), "failed")


@pytest.mark.parametrize("json_flag", [[], ["--json"]])
async def test_a_failure_is_the_exit_status_too(greenroom, json_flag):
    done = await greenroom.run("doctor", *json_flag, context_tokens="many")
    assert (done.code, "CONTEXT_TOKENS" in done.out, done.err.strip()) == (
        1,
        True,
        "Error: These need mending: settings.",
    )
    assert not json_flag or json.loads(done.out)["ok"] is False
