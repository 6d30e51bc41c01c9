"""Every command, suggestion, button and form in the catalogue, tried by those with no right to a server."""

import json
import re
from dataclasses import dataclass

import aiosqlite

from bot.commands.actor import NOT_A_MODERATOR
from bot.commands.slash.catalogue import GROUPS, PRESSES
from bot.conversation.conversations import Conversations
from bot.panel import Panel
from bot.platforms.discord.rendering import render
from bot.storage.runs import RunStage
from tests.platforms.discord.world import text_of
from tests.privacy.furnished import LOCAL, PRIVATE, furnish
from tests.privacy.looking import database_of, held_still, rows
from tests.stand_ins.discord import Channel, Member, Message, Upload
from tests.stand_ins.discord.interactions import Interaction

COMMANDS = {f"{group.name} {command.name}": command for group in GROUPS for command in group.commands}
# Every other command, a new one too, has to refuse a plain member.
FOR_ANYONE = {
    *("character list", "character show", "character status"),
    *("safety status", "safety limit", "safety help", "safety resume"),
    *("privacy show", "privacy export", "privacy forget", "privacy optout", "privacy optin"),
    *("memory show", "memory add", "memory forget", "persona set", "persona show", "persona clear"),
    *("reply retry", "reply undo", "reply edit", "scene show", "scene next"),
}


@dataclass
class Asker:
    member: Member
    channel: Channel
    may_change: tuple[str, str] | None = None
    """The column and the value of the only rows that are theirs."""
    may_not_see: tuple[str, ...] = ()


class Trial:
    """Gives all that an asker is shown, checks what changed, and puts the database back."""

    def __init__(self, world, before, copy):
        self.world, self.discord, self._before, self._copy = world, world.discord, before, copy
        self._changes = None
        self.speech = set()

    async def note_speech(self, first, *_):
        if getattr(first, "place", first).server == f"discord:{self.world.guild.id}":
            self.speech.add(type(first).__name__)

    async def command(self, asker, name, options):
        async with self.world.handling("command"):
            asked = await self.discord.command(asker.member, asker.channel, name, **options)
        return await self._seen(asker, asked)

    async def suggestions(self, asker, name, option):
        return json.dumps(await self.discord.autocomplete(asker.member, asker.channel, name, option, ""))

    async def press(self, asker, custom_id, dialog=None):
        """Press a button, or with `dialog` send its form without having been let to open it."""
        button = {"type": 2, "style": 2, "label": "Press", "custom_id": custom_id}
        message = Message(asker.channel, "Greenroom", author=asker.channel.guild.me)
        message.components = [{"type": 1, "components": [button]}]
        async with self.world.handling("on_interaction"):
            asked = await self.discord.press(asker.member, message, "Press")
        if dialog:
            asked.dialog, asked.blanks = dialog.dialog, dialog.blanks
            async with self.world.handling("on_interaction"):
                asked = await self.discord.submit(asked, **dict.fromkeys(dialog.blanks, "Typed"))
        return asked, await self._seen(asker, asked)

    async def _seen(self, asker: Asker, asked: Interaction):
        assert all(reply.ephemeral for reply in asked.replies), asked.name
        seen = "\n".join(
            [*(f"{text_of(each)} {each.files}" for each in asked.replies), str(asked.dialog or "")]
        )
        assert asked.replies or asked.dialog, asked.name
        assert "internal error" not in seen, asked.name
        assert not [mark for mark in asker.may_not_see if mark in seen], (asked.name, seen)
        database = database_of(self.world.app)
        if self._changes != database._connection.total_changes:
            self._changes = database._connection.total_changes
            if asker.may_change:
                assert await self._changed_besides(*asker.may_change) == [], asked.name
            async with held_still(self.world.app) as connection:
                await self._copy.backup(connection)
        return seen

    async def _changed_besides(self, column, value):
        return [
            (table, row)
            for table, after in (await rows(self.world.app)).items()
            if table != "memory_terms"  # Its rows name nobody, and come and go with their memories.
            for row in after + self._before[table]
            if (row in after) != (row in self._before[table]) and row.get(column) != value
        ]


def ways_to_ask(command, world):
    """Give the fewest options and the most, pointing at the server's own character, member and channel."""
    by_kind = {
        "boolean": True,
        "channel": world.garden,
        "member": world.ann,
        "file": Upload("a.txt", b"Hello"),
    }
    every = {
        option.name: next(
            iter(option.choices), by_kind.get(option.kind, 1 if option.kind == "integer" else "own")
        )
        for option in command.options
    }
    fewest = {option.name: every[option.name] for option in command.options if option.required}
    ways = [fewest, every, every | {"character": "queen-of-hearts"} if "character" in every else every]
    ways.append({name: value for name, value in ways[-1].items() if name not in ("channel", "source")})
    return [way for number, way in enumerate(ways) if way not in ways[:number]]


def buttons_on(shown):
    for each in shown:
        if isinstance(each, Panel):
            yield from (button.custom_id for button in render(each)[0].arguments()["view"].children)
        else:
            yield from each.buttons.values()


async def test_nothing_changes_or_gives_away_what_is_not_the_askers(
    offline, chat_server, detector, monkeypatch
):
    world, discord = offline, offline.discord
    monkeypatch.setattr("tests.stand_ins.discord.server.POLL_SECONDS", 0.001)
    world.configure(direct_messages=True)
    elsewhere = discord.add_guild("Looking Glass")
    stranger, cy = elsewhere.add_member("Di", manage_guild=True), world.guild.add_member("Cy")
    await world.start()
    buttons = set(buttons_on(await furnish(world, chat_server, detector, monkeypatch)))
    assert {custom_id.split(":")[1] for custom_id in buttons} == PRESSES.keys(), (
        "furnish() has to show each button"
    )

    async def at_rest():
        stored = await rows(world.app)
        return (
            stored["audit_runs"][0]["stage"] == RunStage.DONE
            and not stored["baseline_queue"] + stored["unremembered"]
        )

    await world.until(at_rest)
    foreign = (PRIVATE, LOCAL, "#garden", "#reports")
    plain = Asker(cy, world.garden, ("member", str(cy.id)), (PRIVATE, "#reports"))
    outsiders = [
        plain,
        Asker(stranger, elsewhere.add_channel("hall"), ("server", f"discord:{elsewhere.id}"), foreign),
        Asker(cy, discord.open_direct(cy), ("server", f"discord:dm-{cy.id}"), foreign),
    ]
    posts = sum("follow-up reading" not in text_of(post) for post in world.garden.posts + world.reports.posts)
    async with aiosqlite.connect(":memory:", check_same_thread=False) as copy:
        async with held_still(world.app) as connection:
            await connection.backup(copy)
        trial = Trial(world, await rows(world.app), copy)
        # What a command posts in a channel is tested with that command.
        for speaking in ("receive", "greet", "announce", "control"):
            monkeypatch.setattr(Conversations, speaking, trial.note_speech)
        await try_commands(trial, outsiders, plain)
        assert trial.speech == {"Incoming"}, "only /scene next lets an outsider have anything posted"
        await try_buttons(trial, outsiders, buttons)
        # The marks can be seen, by those who may.
        for member, name in ((world.ann, "privacy export"), (world.moderator, "safety review")):
            assert PRIVATE in await trial.command(Asker(member, world.garden), name, {})
        assert LOCAL in await trial.command(plain, "character list", {})
    # A moderator's own press of Restore may have had its follow-up.
    assert (
        sum("follow-up reading" not in text_of(post) for post in world.garden.posts + world.reports.posts)
        == posts
    )


async def try_commands(trial, outsiders, plain):
    for name, command in COMMANDS.items():
        assert command.description.endswith("(moderators).") == (name not in FOR_ANYONE), name
        for asker in outsiders:
            seen = [await trial.command(asker, name, way) for way in ways_to_ask(command, trial.world)]
            if asker is plain:
                assert (NOT_A_MODERATOR in seen[0]) == (name not in FOR_ANYONE), (name, seen)
            for option in (option.name for option in command.options if option.suggest):
                offered = await trial.suggestions(asker, name, option)
                assert not re.search("|".join(asker.may_not_see), offered), (name, offered)


async def try_buttons(trial, outsiders, buttons):
    world = trial.world
    for custom_id in sorted(buttons):
        owner = Asker(world.ann if custom_id.endswith(str(world.ann.id)) else world.moderator, world.garden)
        opened, granted = await trial.press(owner, custom_id)
        for dialog in [None, opened] if opened.dialog else [None]:
            granted = (await trial.press(owner, custom_id, dialog))[1] if dialog else granted
            for asker in outsiders:
                trial.speech.clear()
                asked, seen = await trial.press(asker, custom_id, dialog)
                # Whoever hosts somewhere else may choose a bundled character for that place.
                own_setup = ":setup-" in custom_id and asker.channel is not world.garden
                assert own_setup or (asked.dialog, seen != granted, trial.speech) == (None, True, set()), (
                    custom_id,
                    seen,
                )
