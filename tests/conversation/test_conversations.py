import asyncio

import pytest

from bot.commands.actor import Actor
from bot.conversation.apologies import TOO_BUSY
from bot.conversation.conversations import MAX_WAITING_TURNS
from bot.events import Incoming, Place, Post
from bot.safety.screener import MAX_MESSAGE_LENGTH, TOO_LONG
from tests.conversation.scripting import THOUGHT, Gate, prompts, script
from tests.stand_ins.openai_server import refusal


async def cut_short(house, chat_server, step):
    """Stop the bot while the model is at one step of a turn, and start it again."""
    gate = Gate("")
    script(chat_server, **{step: gate})
    saying = asyncio.create_task(house.say("The gate is over there."))
    await gate.wait()
    await house.restart()
    gate.opened.set()
    await asyncio.wait([saying])


async def test_a_message_is_stored_before_the_model_is_asked(house, chat_server):
    script(chat_server, gate := Gate("Kneel!"))
    saying = asyncio.create_task(house.say("Hello"))
    await gate.wait()
    (turn,) = await house.storage.turns.unfinished("test")
    assert (turn.message.text, turn.replied, house.stage.spoken) == ("Hello", False, [])
    gate.opened.set()
    await saying
    assert await house.storage.turns.unfinished("test") == []


async def test_a_pending_state_update_survives_a_restart_and_applies_once(house, chat_server):
    await house.say("Hello")
    await cut_short(house, chat_server, "sentiment")  # A direct reply is appraised after it is posted.
    assert (len(house.stage.spoken), (await house.standing()).relationship.intimacy) == (2, 50)

    script(chat_server, sentiment="positive")
    rival = house.theatre.conversations(house.stage)
    tasks = [*await rival.resume("test", answer=True), *await house.conversations.resume("test", answer=True)]
    assert len(tasks) == 2
    await asyncio.gather(*tasks)
    await house.restart()
    await house.resume()
    assert (len(house.stage.spoken), (await house.standing()).relationship.changes) == (2, (0, 5))


@pytest.mark.parametrize(("minutes", "replies"), [(14, 1), (16, 0)])
async def test_a_message_cut_off_by_a_restart_is_answered_while_it_is_fresh(
    house, chat_server, minutes, replies
):
    await cut_short(house, chat_server, "speak")
    script(chat_server)
    house.clock.advance(minutes=minutes)
    await house.resume()
    assert (len(house.stage.spoken), await house.storage.turns.unfinished("test")) == (replies, [])


async def test_a_message_that_comes_during_shutdown_is_kept_for_the_next_start(house):
    await house.conversations.close()
    assert await house.say("Hello") == []
    await house.restart()
    await house.resume()
    assert len(house.stage.spoken) == 1


async def test_turns_run_in_order_in_a_channel_and_overlap_across_channels(house, chat_server):
    gate = Gate("One it is.")

    def speak(body):
        last = body["messages"][-1]["content"]
        return gate(body) if "first9" in last else "Two it is." if "second9" in last else "Elsewhere."

    script(chat_server, speak)
    queued = asyncio.gather(house.say("first9"), house.say("second9", member="bo"))
    await gate.wait()
    await house.say("Hello", house.court)
    assert house.stage.spoken == [("court", "Elsewhere.")]
    gate.opened.set()
    await queued
    assert house.stage.spoken[1:] == [("garden", "One it is."), ("garden", "Two it is.")]
    last = prompts(chat_server)[-1]
    assert last.index("first9") < last.index("One it is.") < last.index("second9")


async def test_servers_share_nothing_and_channels_only_the_relationship(house, chat_server):
    script(chat_server, sentiment="negative")
    await house.say("The password is swordfish")
    standings = [await house.standing(place) for place in (house.garden, house.court, house.other_garden)]
    assert [(each.state.mood, each.relationship.intimacy) for each in standings] == [
        (-1, 47),
        (0, 47),
        (0, 50),
    ]
    chat_server.requests.clear()
    (outcome,) = await house.say("Hello", house.other_garden)
    assert "swordfish" not in str(chat_server.requests)
    assert [notice.kind for notice in outcome.notices] == ["disclosure"]


async def test_only_a_channel_with_a_character_is_stored_and_never_the_monologue(house, chat_server):
    await house.say("A private word", Place("test:1", "cellar"))
    await house.say("A public word")
    assert THOUGHT in prompts(chat_server)[0]
    await house.stack.aclose()
    stored = house.settings.database_path.read_bytes()
    assert [text.encode() in stored for text in ("A public word", "A private word", THOUGHT)] == [
        True,
        False,
        False,
    ]


async def test_a_flood_is_bounded_and_gets_one_notice(house, chat_server):
    script(chat_server, gate := Gate("Kneel!"))
    taken = asyncio.gather(*(house.say("Line", member=f"m{number}") for number in range(MAX_WAITING_TURNS)))
    await gate.wait()
    await asyncio.gather(*(house.say("More") for _ in range(10)))
    gate.opened.set()
    await taken
    assert (len(house.stage.spoken), house.errors()) == (MAX_WAITING_TURNS, [TOO_BUSY.text])
    assert (await house.say("Now?"))[0].turn


async def test_a_message_over_the_limit_is_refused_and_one_at_it_answered(house, chat_server):
    await house.say("y" * (MAX_MESSAGE_LENGTH + 1))
    assert house.errors() == [TOO_LONG.text]
    assert (await house.say("x" * MAX_MESSAGE_LENGTH))[0].turn
    assert "yyy" not in str(chat_server.requests)


async def test_old_lines_leave_the_history(house, chat_server):
    await house.app.characters.host(Actor.operator("test:1"), house.garden, "queen", "addressed")
    for number in range(80):
        await house.say(f"n{number}.")
    await house.say("Queen?")
    assert ["n79." in prompts(chat_server)[0], "n15." in prompts(chat_server)[0]] == [True, False]


async def test_a_character_dismissed_while_a_message_waits_does_not_answer_it(house, chat_server):
    script(chat_server, gate := Gate("Kneel!"))
    queued = asyncio.gather(house.say("One"), house.say("Two", member="bo"))
    await gate.wait()
    await house.app.characters.dismiss(Actor.operator("test:1"), house.garden, "queen")
    gate.opened.set()
    await queued
    assert (len(house.stage.spoken), await house.storage.turns.unfinished("test")) == (1, [])


async def test_a_failed_appraisal_after_the_reply_counts_as_neutral(house, chat_server):
    await house.say("Hello")
    script(chat_server, sentiment=lambda _: refusal(500))
    (outcome,) = await house.say("The gate is over there.")
    assert (outcome.standing.relationship.changes, house.errors()) == ((0, 0), [])


async def test_a_fault_in_a_turn_gets_a_notice_and_does_not_block_the_channel(
    house, chat_server, monkeypatch
):
    script(chat_server, sentiment="positive")
    with monkeypatch.context() as patch:
        patch.setattr(house.stage, "typing", None)
        await house.say("Hello")
    assert "internal error" in house.errors()[0]
    assert await house.storage.turns.unfinished("test") == []
    assert (await house.say("Hello"))[0].standing.relationship.intimacy == 55


async def test_with_the_model_down_a_message_to_three_characters_gets_one_notice(house, chat_server):
    for character in ("cheshire-cat", "white-rabbit"):
        await house.host(character)
    assert await house.hear("Queen, Cheshire Cat, White Rabbit: tea?") == ["reply"] * 3
    script(chat_server, lambda _: refusal(500))
    assert await house.hear("Queen, Cheshire Cat, White Rabbit: more tea?") == ["error"]
    assert await house.storage.turns.unfinished("test") == []


async def test_a_member_forgotten_during_a_turn_gets_no_reply_and_is_not_written_back(house, chat_server):
    script(chat_server, gate := Gate("Kneel!"))
    saying = asyncio.create_task(house.hear("Hello"))
    await gate.wait()
    await house.app.erasure.member_forgotten("test:1", "ann")
    gate.opened.set()
    assert (await saying, house.stage.spoken) == ([], [])
    assert await house.storage.erasures.of_member("test:1", "ann") == 0


async def test_stored_is_set_without_waiting_for_the_detector_and_also_on_a_fault(
    house, detector, monkeypatch
):
    monkeypatch.setattr(detector, "of_message", gate := Gate(frozenset()))
    incoming, stored = Incoming(house.garden, "ann", "Ann", "Hello"), asyncio.Event()
    saying = asyncio.create_task(house.conversations.receive(incoming, stored))
    await gate.wait()
    assert stored.is_set()
    gate.opened.set()
    await saying

    monkeypatch.setattr(house.storage.hostings, "present", None)
    stored.clear()
    with pytest.raises(TypeError):
        await house.conversations.receive(incoming, stored)
    assert stored.is_set()


async def test_a_thread_goes_on_from_the_reply_that_it_hangs_from(house, chat_server):
    for character in ("queen-of-hearts", "cheshire-cat"):
        await house.host(character)
    await house.conversations.receive(Incoming(house.garden, "ann", "Ann", "Cheshire Cat?"))
    (_, reply), thread = house.stage.spoken[0], Place("test:1", "garden-1.5", parent="garden")
    said = await house.storage.messages.posted_as(house.garden, "post-1")
    await house.storage.messages.add_posts(house.garden, said.id, [Post("1.5")])
    assert await house.hear("Go on", thread) == []
    assert await house.hear("Go on", thread, follows_on=True) == ["reply"]
    assert await house.storage.messages.last_characters(thread, 1) == ["cheshire-cat"]
    assert reply in prompts(chat_server)[-1]
