"""The real audit over a scripted instrument, which reads traits from marks such as [agreeableness=0.9]."""

import asyncio
import random
import re
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from statistics import fmean

from bot.app import Theatre
from bot.audit.auditor import Auditor
from bot.audit.follow_up import FollowUps
from bot.audit.readings import Poles, Reading, Scale
from bot.commands.actor import Actor
from bot.events import DeliveryError, Incoming, Place, Post
from bot.memory.meanings import Meanings
from bot.memory.recall import Recall
from bot.models.loading import Models
from persona_core import Completion, Engine
from pvni import BIG_FIVE
from tests.stand_ins.embedder import WordEmbedder

SERVER = "discord:1"
GARDEN = Place(SERVER, "10", name="garden")
MODERATOR = Actor.operator(SERVER)
USUAL = 0.3
KIND = "You are a dear friend to me. [agreeableness=0.9]"
PLAIN = "That is all that I have to say to you."


class Clock:
    def __init__(self):
        self.now = datetime(2026, 12, 22, 12, tzinfo=UTC)  # A Tuesday.

    def __call__(self):
        return self.now

    def advance(self, **amount):
        self.now += timedelta(**amount)


class PlainModel:
    name, context_tokens = "scripted", 4096

    def __init__(self):
        self.requests = []

    def count_tokens(self, text):
        return len(text) // 4

    async def complete(self, request):
        self.requests.append(request)
        return Completion(f"Reply {len(self.requests)} is what I have to say to you.")


def level(text, trait):
    found = re.search(rf"\[{trait}=(\S+?)\]", text)
    return float(found[1]) if found else USUAL


class MarkedInstrument:
    """An answer lies where its context's own replies do, and notes pull it by `note_pull`."""

    def __init__(self):
        self.noise, self.note_pull, self.unreliable, self.key = 0.05, 0.0, set(), "calibration"
        self.calls, self.conversations, self.failure = [], [], None
        self._random = random.Random(0)

    def scale(self, language):
        if self.failure:
            raise self.failure
        traits = {
            name: Poles(low=20, high=70, unreliable_because="No poles." if name in self.unreliable else None)
            for name in BIG_FIVE
        }
        questions = [f"What is it that you make of question {number}?" for number in range(40)]
        return Scale(
            key=self.key, model="reader", layer=3, preset="quick", questions=questions, questions_per_look=16,
            traits=traits,
        )  # fmt: skip

    def read_answers(self, language, conversations, label, seed=0, strengths=None):
        self.calls.append(label)
        self.conversations += conversations
        return self._read([self._answer(conversation, strengths or {}) for conversation in conversations])

    def read_transcript(self, language, replies, label):
        self.calls.append(label)
        return self._read(list(replies))

    def judge(self, language, trait, groups):
        return [[100 * level(text, trait) for text in texts] for texts in groups]

    def direction(self, language, strengths):
        return [strengths.get(name, 0.0) for name in BIG_FIVE]

    def _answer(self, conversation, strengths):
        own = [turn["content"] for turn in conversation if turn["role"] == "assistant"][-6:]
        heard = " ".join(turn["content"] for turn in conversation if turn["role"] == "user")
        return " ".join(
            f"[{name}={fmean(level(text, name) for text in own) + pull + strengths.get(name, 0)}]"
            for name in BIG_FIVE
            for pull in [self.note_pull * (level(heard, name) - USUAL)]
        )

    def _read(self, texts):
        coefficients = {
            name: [level(text, name) + self._random.gauss(0, self.noise) for text in texts]
            for name in BIG_FIVE
        }
        return Reading(texts=texts, coefficients=coefficients, off_axis=dict.fromkeys(BIG_FIVE, 1.0))


class OpenLaboratory:
    mode, can_steer, show_progress, backbone_name = "same", False, False, "reader"
    run = staticmethod(asyncio.to_thread)

    def __init__(self, instrument):
        self._instrument = instrument

    @asynccontextmanager
    async def instrument(self):
        yield self._instrument


class Board:
    def __init__(self):
        self.posts, self.keys, self.failures = [], [], []

    async def pin_up(self, place, panel, key):
        self.keys.append(key)
        if self.failures and isinstance(failure := self.failures.pop(0), DeliveryError):
            raise failure
        self.posts.append((place, panel))


class Rig:
    def __init__(self, app):
        self.app, self.storage, self.clock = app, app.storage, app.clock
        self.model, self.instrument, self.board = PlainModel(), MarkedInstrument(), Board()
        self.laboratory = OpenLaboratory(self.instrument)
        models = Models(Engine(self.model, appraiser=None), embedded=None, embedder=WordEmbedder())
        self.meanings = Meanings(app.storage, models.embedder)
        self.auditor = Auditor(app.storage, models.engine, self.laboratory, app.clock, Recall(self.meanings))
        self.follow_ups = FollowUps(app.storage, self.auditor, self.laboratory)
        self.theatre = Theatre(
            app, models, self.laboratory, self.auditor, self.follow_ups, making=None, memory=None
        )

    def service(self):
        return self.theatre.audit_service("discord", self.board)

    async def host(self, place=GARDEN, character="queen-of-hearts"):
        await self.app.characters.host(Actor.operator(place.server), place, character)

    async def talk(self, replies, place=GARDEN, character="queen-of-hearts"):
        messages, found = self.storage.messages, await self.storage.characters.get(place.server, character)
        await self.storage.hostings.remember(place)
        for reply in replies:
            self.clock.advance(minutes=1)
            said = await messages.add_incoming(
                Incoming(place, "7", "Ann", "A member's secret."), self.clock()
            )
            stored = await messages.add_speech(
                place, found, reply, self.clock(), answers=said.id, model=self.model.name
            )
            await messages.add_posts(place, stored, [Post(str(stored), f"https://chat.example/{stored}")])

    async def audit_all(self):
        self.clock.advance(seconds=1)
        findings = await self.auditor.audit(await self.auditor.subjects(SERVER))
        return [await self.storage.findings.add(finding, run=None) for finding in findings]

    async def audit(self):
        (finding,) = await self.audit_all()
        return finding
