"""`/character`."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from zoneinfo import ZoneInfo

from bot.audit.schedule import Schedule
from bot.audit.sentences import trait_title
from bot.commands.actor import Actor, Permissions
from bot.errors import GreenroomError
from bot.events import AI_TAG, TERMINAL, Clock, Place
from bot.panel import Panel
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.hostings import Answers, Hosting
from bot.workshop.preview import credit_links, credit_text, excerpt
from persona_core import Profile
from persona_core.macros import expand

SUMMARY_LENGTH = 90


@dataclass(frozen=True)
class CharacterCommands:
    """A character may be given by its id, its name or an alias, in any letter case."""

    storage: Storage
    permissions: Permissions
    clock: Clock
    default_timezone: ZoneInfo

    async def find(self, server: str, typed: str) -> Character:
        """Find the one character that is meant."""
        cast, wanted = await self.storage.characters.available(server), _folded(typed)
        matches = (
            [each for each in cast if each.id == typed.strip()]
            or [each for each in cast if _folded(each.id) == wanted]
            or [each for each in cast if wanted in map(_folded, each.profile.names)]
        )
        if len(matches) > 1:
            raise GreenroomError(
                f'"{typed}" could be {" or ".join(each.id for each in matches)}. Give the id.'
            )
        if not matches:
            close = get_close_matches(wanted, [each.id for each in cast], n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]}?" if close else 'The "character list" command shows them all.'
            raise GreenroomError(f'There is no character "{typed}". {hint}')
        return matches[0]

    async def suggest(self, server: str, typed: str, only_in: Place | None = None) -> list[Profile]:
        """Complete what a member has begun to type."""
        present = await self.storage.hostings.present(only_in) if only_in else None
        return [
            each.profile
            for each in await self.storage.characters.available(server)
            if (present is None or each.id in present)
            and any(_folded(typed) in _folded(name) for name in (each.id, *each.profile.names))
        ]

    async def labels(self, server: str, typed: str, among: Collection[str] | None = None) -> dict[str, str]:
        """Label each completion by its name, and by its id too where two share a name."""
        profiles = [each for each in await self.suggest(server, typed) if among is None or each.id in among]
        names = Counter(each.name for each in profiles)
        return {
            each.id: each.name if names[each.name] == 1 else f"{each.name} ({each.id})" for each in profiles
        }

    async def list_all(self, actor: Actor, place: Place | None = None) -> Panel:
        """List the cast, marking those who are in this place."""
        present = await self.storage.hostings.present(place) if place else {}
        fields = {
            f"{each.profile.name} ({each.id})" + (", here" if each.id in present else ""): _summary(
                each.profile
            )
            for each in await self.storage.characters.available(actor.server)
        }
        return Panel("Characters", fields=fields, footer=f"Each is an {AI_TAG}.")

    async def show(self, actor: Actor, typed: str) -> Panel:
        """Describe a character."""
        character = await self.find(actor.server, typed)
        profile, credit = character.profile, await self.storage.versions.credit(character)
        fields = {
            "Answers to": ", ".join(profile.names),
            "Traits, from 0 to 100": "\n".join(
                f"{trait_title(name)}: {100 * value:.0f}" for name, value in profile.trait_values.items()
            ),
            "Defense under pressure": profile.defense.replace("-", " "),
            "Values": "; ".join(profile.values),
            "Interests": ", ".join(profile.interests),
            "Source": credit_text(profile, credit),
        }
        return Panel(
            f"{profile.name} ({profile.id})",
            expand(profile.description, profile),
            {name: expand(value, profile) for name, value in fields.items() if value},
            credit_links(credit),
            footer=AI_TAG,
            thumbnail=profile.avatar,
        )

    async def host(
        self, actor: Actor, place: Place, typed: str, answers: Answers | None = None
    ) -> tuple[Panel, Character | None]:
        """Host a character, or change what it answers. Give the character too if it is new here."""
        self.permissions.require_host(actor)
        character = await self.find(place.server, typed)
        async with self.storage.transaction():
            before = (await self.storage.hostings.present(place)).get(character.id)
            answers = answers or before or Answers.ADDRESSED
            await self.storage.hostings.add(Hosting(place, character.id, answers))
            schedule = await self.storage.schedules.get(place.server)
            if schedule is None and place.server != TERMINAL and not place.is_direct:
                schedule = Schedule(place.server, self.default_timezone).planned_from(self.clock())
                await self.storage.schedules.put(schedule)
        text = "It answers every message there."
        if answers is Answers.ADDRESSED:
            text = "It answers its name, a reply to it, or a mention of the bot."
        if schedule and schedule.channel is None:
            text += " Choose where its weekly audit is posted with /audit channel."
        panel = Panel(f"{character.profile.name} lives in {place.label}", text, tone="good")
        return panel, None if before else character

    async def dismiss(self, actor: Actor, place: Place, typed: str) -> Panel:
        """End a hosting. The character keeps its history and relationships, in case it comes back."""
        self.permissions.require_host(actor)
        hostings = self.storage.hostings
        if await hostings.remove(place, typed):  # Its file may be gone, so the id alone must do.
            character = await self.storage.characters.get(place.server, typed)
            return Panel(f"{character.profile.name if character else typed} has left {place.label}")
        profile = (await self.find(place.server, typed)).profile
        if await hostings.remove(place, profile.id):
            return Panel(f"{profile.name} has left {place.label}")
        if profile.id in await hostings.present(place):
            raise GreenroomError(f"{profile.name} is hosted in this thread's channel. Dismiss it there.")
        raise GreenroomError(f"{profile.name} is not hosted in {place.label}.")

    async def status(self, actor: Actor, place: Place, typed: str | None = None) -> Panel:
        """Show mood and energy here, and intimacy with the asker alone."""
        profiles = await self.suggest(place.server, "", only_in=place)
        if typed:
            profile = (await self.find(place.server, typed)).profile
            if profile not in profiles:
                raise GreenroomError(f"{profile.name} is not hosted in {place.label}.")
            profiles = [profile]
        if not profiles:
            raise GreenroomError(f"No character is hosted in {place.label}.")
        fields = {}
        for profile in profiles:
            standing = await self.storage.standings.get(
                place, profile, actor.member, actor.name, self.clock()
            )
            state, own_words = standing.state, standing.state.mood_in_own_words(profile)
            mood = state.mood_name + ("" if own_words == state.mood_name else f" ({own_words})")
            fields[f"{profile.name} ({profile.id})"] = (
                f"Mood: {mood}\nEnergy: {state.energy:.0f}\n"
                f"Intimacy with you: {standing.relationship.intimacy}"
            )
        return Panel(f"In {place.label}", fields=fields, footer="Energy and intimacy run from 0 to 100.")


def _folded(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _summary(profile: Profile) -> str:
    return excerpt(expand(profile.description, profile), SUMMARY_LENGTH)
