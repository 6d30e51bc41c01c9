"""Plant facts in a long conversation and ask for them in other words, and time recall as a channel grows.

The turns are the bot's own, with the real encoder. The chat model is scripted, and nothing is checked.
"""

import asyncio
import random
import time
import tomllib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import typer
from drift import rate
from rich.console import Console

from bot.app import App, open_app
from bot.commands.actor import Actor
from bot.conversation.assembly import assemble
from bot.events import TERMINAL, Incoming, Place
from bot.memory.assembly import LongMemory, open_memory
from bot.memory.meanings import Meaning
from bot.memory.recall import Query
from bot.models.embedder import SharedEmbedder
from bot.models.encoder import SentenceEncoder
from bot.models.examples import appraisal_examples
from bot.models.loading import Models
from bot.operations.vitals import Vitals
from bot.platforms.terminal.stage import TerminalStage
from bot.settings import Settings
from bot.storage.memories import Entry, Kind
from persona_core import Appraisal, ChatRequest, Completion, Engine, Sentiment

FACTS = Path(__file__).parent / "data" / "memory_facts.toml"
PLACE, CHARACTER = Place(TERMINAL, "garden"), "queen-of-hearts"
MEMBERS = ("Ann", "Bo", "Cy")
TURNS, TURNS_WITHOUT_FACTS = 1000, 50
SIZES = (10_000, 100_000)
# With this much added to each number, a copy of a vector has a cosine of about 0.7 with its original.
NOISE = 0.05
Fact = tuple[str, str]


class Understudy:
    """Stands in for the chat model, the appraiser and the detector, and keeps the last speaking prompt."""

    name, context_tokens = "understudy", 4096

    def __init__(self) -> None:
        self.prompt = ""
        self.lines = [text for text, _ in appraisal_examples()]
        self.chance = random.Random(0)  # noqa: S311

    def count_tokens(self, text: str) -> int:
        """Estimate."""
        return len(text.encode()) // 4 + 1

    async def complete(self, request: ChatRequest) -> Completion:
        """Answer with any line of chat."""
        if request.cache_key.startswith("speak"):
            self.prompt = "\n".join(message["content"] for message in request.messages)
        return Completion("Hm." if request.cache_key.startswith("think") else self.chance.choice(self.lines))

    async def appraise(self, _: object) -> Appraisal:
        """Take all calmly."""
        return Appraisal(Sentiment.NEUTRAL)

    async def of_message(self, *_: object) -> frozenset:
        """Find nothing."""
        return frozenset()

    of_reply = of_message


@asynccontextmanager
async def opened(
    encoder: SentenceEncoder, model: Understudy
) -> AsyncIterator[tuple[App, Models, LongMemory]]:
    """Open a bot on a database of its own."""
    with TemporaryDirectory() as folder:
        async with open_app(Settings(data_dir=Path(folder))) as app:
            models = Models(Engine(model, model), None, SharedEmbedder(lambda: encoder), model)
            await app.characters.host(Actor.operator(TERMINAL), PLACE, CHARACTER)
            async with open_memory(app.storage, models, chat=True) as memory:
                yield app, models, memory


async def plant_and_ask(encoder: SentenceEncoder, facts: Sequence[Fact]) -> None:
    """Print how often the fact is in the prompt that answers its question, and how long prompts are."""
    model = Understudy()
    chance = model.chance
    planted = dict(zip(chance.sample(range(TURNS - TURNS_WITHOUT_FACTS), len(facts)), facts, strict=True))
    async with opened(encoder, model) as (app, models, memory):
        conversations = assemble(app.houses, models, memory, TerminalStage(Console(quiet=True)), Vitals())

        async def say(turn: int, text: str) -> None:
            member = MEMBERS[turn % len(MEMBERS)]
            await conversations.receive(Incoming(PLACE, member, member, text, addressee=CHARACTER))

        lengths = []
        for turn, chatter in enumerate(chance.sample(model.lines, TURNS)):
            await say(turn, planted[turn][0] if turn in planted else chatter)
            lengths.append(model.count_tokens(model.prompt))
        found = []
        for turn, (fact, question) in planted.items():
            await say(turn, f"Your Majesty, {question}" if turn % 2 else question)
            found.append(fact in model.prompt)
            print(f"Missed: {fact} | {question}\n" * (not found[-1]), end="")
    print(f"The fact is in the prompt: {rate(found)}")
    for start in (100, TURNS - 100):
        some = lengths[start : start + 100]
        print(f"Prompt tokens in turns {start} to {start + 100}: median {median(some):.0f}, most {max(some)}")


async def time_recall(encoder: SentenceEncoder, facts: Sequence[Fact]) -> None:
    """Fill one channel for each size with noisy copies of real lines' vectors, and time them by turns."""
    model, noise = Understudy(), np.random.default_rng(0)
    async with opened(encoder, model) as (app, _, memory):
        read = [(line, await memory.meanings.of(PLACE, line)) for line in model.lines]
        lines = [(line, meaning) for line, meaning in read if meaning]
    async with opened(encoder, model) as small, opened(encoder, model) as large:
        for size, (app, _, memory) in zip(SIZES, (small, large), strict=True):
            async with app.storage.transaction():
                for at in range(size):
                    text, meaning = model.chance.choice(lines)
                    vectors = meaning.vectors + noise.normal(0, NOISE, meaning.vectors.shape)
                    copy = Meaning(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), meaning.words)
                    entry = Entry(PLACE, Kind.LINE, at, at, f"{text} {at}", app.clock(), "Ann", "Ann")
                    await memory.scribe.keep(entry, copy)

        async def seconds(memory: LongMemory, question: str) -> float:
            start = time.perf_counter()
            await memory.recall.for_prompt(Query(PLACE, question, max(SIZES), "Ann"))
            return time.perf_counter() - start

        memories = [memory for _, _, memory in (small, large)]
        report("The first recall after a start", *[[await seconds(each, facts[0][1])] for each in memories])
        times = [[await seconds(memory, question) for memory in memories * 2] for _, question in facts[1:]]
    encoded, _, *cached = zip(*times, strict=True)
    report("A recall, with the question encoded already", *cached)
    print(f"Encoding a question adds {1000 * (median(encoded) - median(cached[0])):.1f} ms to either.")


def report(what: str, small: Sequence[float], large: Sequence[float]) -> None:
    """Print two medians and their ratio."""
    sizes = " and ".join(
        f"{1000 * median(each):.1f} ms at {size:,}" for each, size in zip((small, large), SIZES, strict=True)
    )
    print(f"{what}: {sizes}, {median(large) / median(small):.2f} times")


def main(cases: Literal["tuning", "held_out"] = "held_out", timing: bool = True, asking: bool = True) -> None:
    """Run both parts."""
    encoder, facts = SentenceEncoder(), tomllib.loads(FACTS.read_text(encoding="utf-8"))[cases]
    if asking:
        asyncio.run(plant_and_ask(encoder, facts))
    if timing:
        asyncio.run(time_recall(encoder, facts))


if __name__ == "__main__":
    typer.run(main)
