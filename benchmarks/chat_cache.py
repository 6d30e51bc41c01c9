"""Time the first token of a conversation's next reply, with the prefix cache and without it."""

import asyncio
import time
from statistics import median

from bot.models.embedded import EmbeddedModel, default_model
from bot.settings import read_settings
from persona_core import ChatRequest
from pvni.backbone import Backbone

EARLIER_TURNS = 10
TIMED_TURNS = 3
QUESTION = "Ann: This is question {}. What became of the roses that the gardeners painted this morning?"
ANSWER = (
    "That is answer {}! They are red, every one of them, and they shall stay red if they know their place!"
)


def request(turn: int) -> ChatRequest:
    """Ask for one token, after this many earlier turns."""
    messages = [{"role": "system", "content": "You are the Queen of Hearts."}]
    for number in range(turn + 1):
        messages.append({"role": "user", "content": QUESTION.format(number)})
        messages.append({"role": "assistant", "content": ANSWER.format(number)})
    return ChatRequest(messages[:-1], max_tokens=1, temperature=0, cache_key="garden")


async def main() -> None:
    """Put each turn to a model that has seen the turn before, and to one that has not."""
    settings = read_settings()
    backbone = Backbone.load(settings.model or default_model(settings.device), settings.device)
    warm = EmbeddedModel(backbone, settings.context_tokens, settings.model_timeout)
    await warm.complete(request(EARLIER_TURNS - 1))
    seconds: dict[str, list[float]] = {"with": [], "without": []}
    for turn in range(EARLIER_TURNS, EARLIER_TURNS + TIMED_TURNS):
        cold = EmbeddedModel(backbone, settings.context_tokens, settings.model_timeout)
        for label, model in (("with", warm), ("without", cold)):
            start = time.perf_counter()
            await model.complete(request(turn))
            seconds[label].append(time.perf_counter() - start)
        await cold.close()
    await warm.close()
    print(f"{backbone.name} on {backbone.device}, after {EARLIER_TURNS} turns")
    for label, times in seconds.items():
        print(f"{label} the cache: {median(times):.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
