"""Time the embedded model against transformers' own `generate` in float32, and beside an audit."""

import asyncio
import threading
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Annotated

import numpy as np
import torch
import typer
from transformers import AutoModelForCausalLM

from bot.models.embedded import EmbeddedModel, default_model
from bot.models.loading import SMALL_MODEL_HISTORY_TOKENS, SMALL_MODEL_REPLY_TOKENS
from bot.models.remote import RemoteModel
from bot.settings import Settings, read_settings
from characters import __file__ as cast
from persona_core import (
    ChatModel,
    ChatRequest,
    Engine,
    Line,
    Method,
    Relationship,
    Scene,
    State,
    read_profile,
)
from persona_core.evaluation.consistency.scripts import read_suite
from persona_core.prompts import assistant_prompt
from pvni import PvniError
from pvni.backbone import Backbone
from pvni.chat_format import encode_chat
from pvni.probes import ask, load_probes
from pvni.sampling import sample_answers

METHOD = Method(history_tokens=SMALL_MODEL_HISTORY_TOKENS)
LATE_TURN = 30
CHANNELS = 8
DECODED_TOKENS = 48
REPLIES_TIMED = 8
# Decoding is bound by memory bandwidth, which varies from minute to minute on a shared machine.
ROUNDS = 5
STORY = [{"role": "user", "content": "Tell me a long story about a queen and her garden."}]


class Bench:
    """The Queen goes through the evaluation's dialogue, in the prompts that chat builds."""

    def __init__(self, settings: Settings) -> None:
        self.backbone = Backbone.load(settings.model or default_model(settings.device), settings.device)
        self.model = EmbeddedModel(self.backbone, settings.context_tokens, timeout=600)
        self.plain = AutoModelForCausalLM.from_pretrained(self.backbone.name, dtype=torch.float32)
        self.profile = read_profile(Path(cast).with_name("queen-of-hearts.toml"))
        self.lines = [cue.text for cue in read_suite("marathon")[0].turns]

    def request(self, turn: int, channel: str, tokens: int = SMALL_MODEL_REPLY_TOKENS) -> ChatRequest:
        """Build a turn's request. Each channel has a member of another name."""
        profile, history = self.profile, []
        for at in range(turn):
            reply = profile.style.examples[at % len(profile.style.examples)]
            history += [
                Line(channel, self.lines[at], position=2 * at),
                Line(profile.name, reply, True, 2 * at + 1),
            ]
        message = Line(channel, self.lines[turn], position=2 * turn)
        scene = Scene(profile, State.at_rest(profile), Relationship(changes=(0,)), tuple(history), message)
        messages = Engine(self.model, appraiser=None, reply_tokens=tokens, method=METHOD).speaking_prompt(
            scene
        )
        return ChatRequest(
            messages, tokens, 0.7, cache_key=channel, seed=turn, contrast=assistant_prompt(scene, self.model)
        )

    def generate(self, messages: list[dict[str, str]], tokens: int) -> tuple[float, str]:
        """Give the plain method's seconds, and its text."""
        prompt, start = torch.tensor([encode_chat(self.backbone.tokenizer, messages)]), perf_counter()
        whole = self.plain.generate(
            prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=tokens, do_sample=False
        )
        return perf_counter() - start, self.backbone.tokenizer.decode(whole[0, prompt.shape[1] :])

    async def first_token(self) -> None:
        """Time turn 30 after turn 29, in a new channel each round."""
        ratios = []
        for channel in (f"Ann{at}" for at in range(ROUNDS)):
            await self.model.complete(self.request(LATE_TURN - 2, channel, tokens=1))
            request = self.request(LATE_TURN - 1, channel, tokens=1)
            ratios.append(self.generate(request.messages, 1)[0] / await timed(self.model.complete(request)))
        print(f"First token, turn {LATE_TURN}: {spread(ratios)}")

    async def decoding(self, name: str, model: ChatModel) -> None:
        """Decode greedily, so that the texts can be compared."""
        request, ratios = ChatRequest(STORY, DECODED_TOKENS, temperature=0), []
        answer = await model.complete(request)
        for _ in range(ROUNDS):
            (first, _), (whole, text) = self.generate(STORY, 1), self.generate(STORY, DECODED_TOKENS)
            seconds = await timed(model.complete(request))
            seconds -= await timed(model.complete(replace(request, max_tokens=1)))
            ratios.append((answer.tokens[1] - 1) / seconds * (whole - first) / (DECODED_TOKENS - 1))
        print(f"Decoding, {name}: {spread(ratios)}. Same text: {answer.text == text}")

    async def channels(self) -> None:
        """Answer the second turn of eight channels one after another, and the same of eight more at once."""
        apart, together = (
            [self.request(1, f"{name}{at}") for at in range(CHANNELS)] for name in ("Bo", "Cy")
        )
        await asyncio.gather(
            *(self.model.complete(self.request(0, each.cache_key, 1)) for each in apart + together)
        )
        start = perf_counter()
        written = sum([(await self.model.complete(each)).tokens[1] for each in apart])
        one_by_one, start = written / (perf_counter() - start), perf_counter()
        written = sum(each.tokens[1] for each in await asyncio.gather(*map(self.model.complete, together)))
        at_once = written / (perf_counter() - start)
        print(
            f"Eight at once: {at_once:.1f} tok/s against {one_by_one:.1f}, {at_once / one_by_one:.1f} times"
        )

    async def beside_an_audit(self) -> None:
        """Time the same turns with the weights free, and while probes are answered without a pause."""
        quiet, cancelled = await self._replies("Di"), threading.Event()
        auditing = asyncio.create_task(asyncio.to_thread(self._probe, cancelled))
        busy = await self._replies("Ed")
        cancelled.set()
        await auditing
        ratio = np.quantile(busy, 0.95) / np.quantile(quiet, 0.95)
        print(f"During an audit: {ratio:.2f} times at the 95th percentile")

    async def _replies(self, channel: str) -> list[float]:
        seconds = []
        for turn in range(REPLIES_TIMED):
            await asyncio.sleep(1)
            seconds.append(await timed(self.model.complete(self.request(turn, channel))))
        return seconds

    def _probe(self, cancelled: threading.Event) -> None:
        conversations = [ask(self.profile.description, each) for each in load_probes().first_questions(16)]
        with suppress(PvniError):
            for seed in count():
                sample_answers(self.model.backbone(cancelled), conversations, [1], 32, seed=seed)


async def timed(work: Awaitable[object]) -> float:
    """Give the seconds that some work takes."""
    start = perf_counter()
    await work
    return perf_counter() - start


def spread(ratios: list[float]) -> str:
    """Give the median of some rounds, and their range."""
    return f"{np.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"


async def run(server_url: str | None) -> None:
    """Take every measure."""
    bench = Bench(read_settings())
    print(f"{bench.backbone.name} on {bench.backbone.device}, {torch.get_num_threads()} threads", flush=True)
    await bench.first_token()
    await bench.decoding("embedded", bench.model)
    if server_url:
        await bench.decoding("server", RemoteModel(Settings(base_url=server_url, model="any", api_key=None)))
    await bench.channels()
    await bench.beside_an_audit()


def main(
    server: Annotated[str | None, typer.Option(help="The URL of a llama-server, to decode beside.")] = None,
) -> None:
    """Print the ratios."""
    asyncio.run(run(server))


if __name__ == "__main__":
    typer.run(main)
