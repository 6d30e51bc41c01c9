import asyncio
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

from bot.commands.actor import Actor
from bot.events import Place
from bot.privacy import retention
from tests.privacy.looking import on_disk, tables_naming, texts


async def test_messages_go_after_ninety_days_and_so_does_a_member_who_stays_away(house, monkeypatch):
    monkeypatch.setattr("bot.storage.expiry.BATCH_ROWS", 1)
    await house.say("My cat is Dinah")
    await house.say("I hid the tarts", member="bo")
    house.clock.advance(days=89)
    await house.say("I am back", member="bo")
    await house.app.retention.sweep()
    assert len(await texts(house.app)) == 6
    house.clock.advance(days=2)
    await replace(house.app.retention, days=0).sweep()
    assert len(await texts(house.app)) == 6
    await house.app.retention.sweep()
    assert await texts(house.app) == ["I am back", "Decree 3 is this."]
    assert await tables_naming(house.app, "ann") == set()
    assert "relationships" in await tables_naming(house.app, "bo")
    disk = on_disk(house.settings)
    assert b"Dinah" not in disk
    assert b"hid the tarts" not in disk


async def test_a_channel_without_a_character_stores_nothing_new_and_loses_its_history_in_a_week(house):
    garden = house.garden
    threads = [Place(garden.server, f"in-{place.channel}", place.channel) for place in (garden, house.court)]
    for place in (garden, *threads):
        await house.say(f"Said in {place.channel}", place)
    await house.app.characters.dismiss(Actor.operator(garden.server), garden, "queen-of-hearts")
    await house.say("My cat is Dinah")
    assert b"Dinah" not in on_disk(house.settings)
    for days, left in ((6, ["garden", "in-garden", "in-court"]), (2, ["in-court"])):
        house.clock.advance(days=days)
        await replace(house.app.retention, days=0).sweep()
        assert (await texts(house.app))[::2] == [f"Said in {channel}" for channel in left]


async def test_sweeping_goes_on_after_a_fault(house, monkeypatch):
    monkeypatch.setattr("bot.privacy.retention.SWEEP_SECONDS", 0.001)
    await house.say("My cat is Dinah")
    times = iter([house.clock() + timedelta(days=91), None])  # The first sweep fails on this.
    house.clock.advance(days=91)
    sweeping = asyncio.create_task(
        replace(house.app.retention, clock=lambda: next(times, house.clock())).run()
    )
    async with asyncio.timeout(10):
        while await texts(house.app):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert not sweeping.done()
    sweeping.cancel()


async def test_a_clock_that_jumps_years_ahead_deletes_nothing_at_once(house, clock, monkeypatch):
    await house.say("Remember this.")
    sweeps = []

    async def jump(_):
        sweeps.append(clock.advance(days=900))
        if len(sweeps) == 3:
            raise asyncio.CancelledError

    monkeypatch.setattr(retention, "asyncio", SimpleNamespace(sleep=jump, to_thread=asyncio.to_thread))
    await asyncio.wait([asyncio.create_task(house.app.retention.run())])
    assert (len(sweeps), len(await house.storage.messages.between(house.garden, 0, 9))) == (3, 2)
