"""How a reply reaches the channel, whatever the model writes and whatever Discord refuses."""

import pytest

from bot.events import Place
from tests.conversation.scripting import script, write_character
from tests.platforms.discord.world import QUEEN, TAG, is_disclosure, speakers, text_of
from tests.stand_ins.openai_server import refusal


async def test_a_name_that_discord_forbids_is_made_legible(offline):
    names = {"Clyde": "Cly·de", "Discord": "Dis·cord", "everyone": "every·one", "Na" * 50: "Na" * 39 + "N…"}
    for number, name in enumerate(names):
        write_character(offline.settings.own_characters_dir, f"guest{number}", name)
    await offline.start()
    for number, (name, shown) in enumerate(names.items()):
        await offline.host(f"guest{number}")
        (post,) = await offline.say(f"Hello, {name}")
        assert (post.username, bool(post.webhook_id)) == (shown, True)


async def test_sixteen_characters_share_one_webhook_also_after_a_restart(offline):
    names = [f"Guest{number}" for number in range(16)]
    for name in names:
        write_character(offline.settings.own_characters_dir, name, name)
    await offline.start()
    for name in names:
        await offline.host(name.lower())
        assert speakers(await offline.say(f"Hello, {name}")) == [name]
    await offline.restart()
    assert speakers(await offline.say("Hello, Guest3")) == ["Guest3"]
    assert len(offline.garden.webhooks) == 1


async def test_a_deleted_webhook_is_made_again(court):
    court.garden.delete_webhooks()
    (post,) = await court.say("Hello, Queen")
    assert [webhook.id for webhook in court.garden.webhooks] == [post.webhook_id]


@pytest.mark.parametrize("obstacle", ["no permission", "no free slot", "refused"])
async def test_without_a_webhook_the_bot_posts_under_the_characters_name(court, chat_server, obstacle):
    if obstacle == "refused":
        court.discord.fail_next("POST", "^/webhooks/", 403, code=50013)
    else:
        court.garden.delete_webhooks()
        court.garden.fill_webhooks() if obstacle == "no free slot" else court.garden.deny("manage_webhooks")
    script(chat_server, "Kneel, @everyone!")
    (post,) = await court.say("Hello, Queen")
    assert (post.content, post.webhook_id, post.pings) == (
        f"**{QUEEN}**\nKneel, @everyone!{TAG}",
        None,
        set(),
    )
    assert await court.say("Why?", reply_to=post)


async def test_nobody_is_pinged(court, chat_server):
    text = f"Come, @everyone @here {court.guild.add_role('Cards').mention} {court.ann.mention} <!channel>"
    script(chat_server, text)
    notice, post = await court.posts_for("Hello, Queen", court.guild.add_member("@everyone"))
    assert post.content == text + TAG
    assert notice.pings == post.pings == set()


async def test_a_long_reply_is_split_and_a_reply_to_any_part_continues(court, chat_server):
    code = [f"paint(rose_{number}, 'red')" for number in range(130)]
    prose = " ".join(f"Rule {number} is mine." for number in range(60))
    script(chat_server, f"{prose}\n\n```python\n" + "\n".join(code) + f"\n```\n\n{prose}")
    parts = await court.say("Hello, Queen")
    assert len(parts) >= 3
    for part in parts:
        assert part.content.endswith(("mine." + TAG, "\n```" + TAG))
        assert part.content.count("```python\n") * 2 == part.content.count("```")
    assert [line for part in parts for line in part.content.splitlines() if "paint" in line] == code
    script(chat_server)
    for part in parts:
        assert speakers(await court.say("Go on", reply_to=part)) == [QUEEN]


async def test_the_tag_stands_outside_whatever_the_model_leaves_open(court, chat_server):
    for written, posted in {
        "Look:\n```\nsecret": "Look:\n```\nsecret\n```",
        "It is ||hidden": "It is ||hidden",  # With nothing to close it, the mark is plain text.
        ">>> All of this": "> All of this",
        "Hm.\n  >>> >>> All of this": "Hm.\n> All of this",
    }.items():
        script(chat_server, written)
        assert [post.content for post in await court.say("Hello, Queen")] == [posted + TAG]
    script(chat_server, "||" + "A long secret. " * 200 + "||")
    parts = await court.say("Hello, Queen")
    assert [(part.content[:2], part.content.endswith(f"||{TAG}")) for part in parts] == [("||", True)] * 2


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(400, "HTTP 400"), (429, "rate limit"), (500, "HTTP 500"), ("hang", "no answer"), ("empty", "empty")],
)
async def test_a_model_error_gives_one_short_notice(offline, chat_server, failure, cause):
    offline.configure(model_timeout=1 if failure == "hang" else 60)
    await offline.start()
    await offline.host()
    if failure == "hang":
        chat_server.hang()
    else:
        script(
            chat_server, lambda _: "" if failure == "empty" else refusal(failure, "The server's own words")
        )
    (notice,) = await offline.say("Hello, Queen")
    assert text_of(notice).startswith(f"{QUEEN} could not answer: ")
    assert cause in notice.content
    assert len(notice.content) < 200
    assert "own words" not in notice.content
    script(chat_server)
    assert speakers(await offline.say("Hello again, Queen")) == [QUEEN]


async def test_a_reply_that_cannot_be_posted_is_not_remembered(court, caplog):
    court.garden.delete_webhooks()
    court.garden.deny("manage_webhooks", "send_messages")
    assert await court.posts_for("Hello, Queen") == []
    assert "lacks a permission" in caplog.text
    place = Place(f"discord:{court.guild.id}", str(court.garden.id))
    assert await court.app.storage.messages.next_position(place) == 2  # The greeting and Ann's line.
    court.garden.allow("send_messages")
    assert is_disclosure((await court.posts_for("Hello, Queen"))[0])


async def test_a_failed_typing_indicator_or_a_rate_limit_does_not_stop_the_reply(court):
    court.discord.fail_next("POST", "/typing$", 403)
    court.discord.fail_next("POST", "^/webhooks/", 429)
    assert speakers(await court.say("Hello, Queen")) == [QUEEN]


async def test_a_request_that_discord_never_answers_is_given_up(court, monkeypatch):
    await court.say("Hello, Queen")
    monkeypatch.setattr("bot.platforms.discord.delivery.SEND_SECONDS", 1)
    court.discord.hang_after_next("POST", "^/webhooks/")
    *_, notice = await court.say("Queen?")
    assert "Discord did not answer" in notice.content
