import asyncio
from dataclasses import replace

import pytest

from bot.conversation import lanes
from bot.conversation.apologies import CANNOT_STORE, TOO_BUSY
from bot.conversation.outcome import Outcome
from bot.events import Incoming, Place
from bot.models.slots import BusyError, FairSlots
from bot.storage.hostings import Answers
from bot.storage.turns import OpenTurn
from tests.conversation.conftest import house  # noqa: F401
from tests.conversation.scripting import Gate, script
from tests.privacy.looking import database_of


async def test_a_freed_slot_goes_to_each_server_in_turn():
    slots, order = FairSlots(1), []

    async def reply(server):
        async with slots.of(server):
            order.append(server)
            await asyncio.sleep(0)

    await asyncio.gather(*map(reply, "aaaaabbc"))
    assert "".join(order) == "aabcabaa"


async def test_a_wait_that_ends_in_a_timeout_or_is_cancelled_loses_no_slot():
    slots = FairSlots(1, patience_seconds=0.05)

    async def reply():
        async with slots.of("a"):
            return "done"

    async with slots.of("a"):
        with pytest.raises(BusyError):
            await reply()
        granted_too_late = asyncio.create_task(reply())
        await asyncio.sleep(0)
    granted_too_late.cancel()
    await asyncio.wait([granted_too_late])
    assert await reply() == "done"


async def test_a_flooding_server_leaves_room_for_others(monkeypatch):
    monkeypatch.setattr(lanes, "MAX_IN_ALL", 20)
    work, taken = lanes.Lanes(max_per_lane=1), {}
    for server in "abc":
        for channel in range(50):
            if work.has_room(place := Place(server, str(channel))):
                work.add(place, asyncio.Event().wait)
                taken[server] = taken.get(server, 0) + 1
    assert taken == {"a": 10, "b": 5, "c": 3}
    await work.close()
    assert work.size == 0


async def test_members_who_wait_too_long_for_the_model_are_told_once(house, chat_server):  # noqa: F811
    models = replace(house.theatre.models, slots=FairSlots(1, patience_seconds=0.05))
    house.conversations = replace(house.theatre, models=models).conversations(house.stage)
    await house.host("queen-of-hearts", house.court, Answers.ALL)
    script(chat_server, gate := Gate("Kneel!"))
    slow = asyncio.create_task(house.say("Hello"))
    await gate.wait()
    for member in ("bo", "bo", "cy"):
        await house.say("Anyone?", house.court, member)
    gate.opened.set()
    await slow
    assert (house.errors(), house.stage.spoken) == ([TOO_BUSY.text], [("garden", "Kneel!")])


async def test_a_turn_that_was_taken_over_does_not_queue_for_the_model(house, chat_server):  # noqa: F811
    models = replace(house.theatre.models, slots=FairSlots(0))
    conversations = replace(house.theatre, models=models).conversations(house.stage)
    said = await house.storage.messages.add_incoming(
        Incoming(house.garden, "ann", "Ann", "Hi"), house.clock()
    )
    closed = OpenTurn(house.garden, said, "queen-of-hearts")
    assert await asyncio.wait_for(conversations._taker.take(closed), 10) == Outcome()


async def test_a_disk_that_fills_while_turns_are_in_line_is_told_once(house, chat_server):  # noqa: F811
    script(chat_server, gate := Gate("Kneel!"))
    said = [Incoming(house.garden, member, member, "Hello") for member in ("ann", "bo", "cy")]
    asked = [asyncio.create_task(house.conversations.receive(each)) for each in said]
    await gate.wait()
    async with asyncio.timeout(60):
        while house.conversations._turns.size < len(asked):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    await database_of(house).run("PRAGMA query_only = ON")
    gate.opened.set()
    await asyncio.gather(*asked)
    await database_of(house).run("PRAGMA query_only = OFF")
    assert (house.errors(), house.stage.spoken) == ([CANNOT_STORE.text], [])
