"""Open the judge that an evaluation names. Its answers are kept in the notebook."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING

from bot.errors import GreenroomError
from bot.evaluation.notebook import Notebook
from bot.settings import PREFIX, Settings
from persona_core import ChatRequest, Profile
from persona_core.evaluation.consistency.judges import ChatJudge, Claims, Judge, TraitJudge, readable_answer
from persona_core.model import EmptyReplyError, Message, ModelError
from pvni.probes import load_probes

if TYPE_CHECKING:
    from pvni.judges.nli import NliJudge

REMOTE = "openai:"
ANSWER_TOKENS = 16


@asynccontextmanager
async def open_judge(
    name: str, settings: Settings, notebook: Notebook, cast: Sequence[Profile]
) -> AsyncIterator[Judge]:
    """Open `openai:MODEL`, or an NLI model, which is loaded only if there is something new to judge."""
    if not name.startswith(REMOTE):
        yield await asyncio.to_thread(_trait_judge, name, settings.device, notebook, cast)
        return
    from bot.models.remote import RemoteModel

    model = RemoteModel(_for_the_judge(settings, name.removeprefix(REMOTE)))

    async def ask(messages: Sequence[Message]) -> str:
        async def answer() -> str | None:
            try:
                return readable_answer(
                    await model.complete(ChatRequest(messages, ANSWER_TOKENS, temperature=0))
                )
            except EmptyReplyError:
                return None
            except ModelError as error:
                raise ModelError(f"the judge failed: {_in_the_judges_terms(str(error), settings)}") from None

        server = str(settings.judge_url or settings.base_url)
        return await notebook.remember([name, server, messages], answer) or ""

    try:
        yield ChatJudge(ask)
    finally:
        await model.close()


def _for_the_judge(settings: Settings, model: str) -> Settings:
    """Send each key only to its own server."""
    if not model or not (settings.judge_url or settings.base_url):
        raise GreenroomError(f"Name the judge as {REMOTE}MODEL, and set {PREFIX}JUDGE_URL to its server.")
    own = {"base_url": settings.judge_url, "api_key": settings.judge_key} if settings.judge_url else {}
    return settings.model_copy(update={"model": model, **own})


def _in_the_judges_terms(fault: str, settings: Settings) -> str:
    """Name the judge's settings, where a fault names those of the chat model."""
    if settings.judge_url:
        fault = fault.replace("API_KEY", "JUDGE_KEY").replace("BASE_URL", "JUDGE_URL")
    return re.sub(rf"{PREFIX}MODEL\b", "--judge", fault)


def _trait_judge(name: str, device: str, notebook: Notebook, cast: Sequence[Profile]) -> TraitJudge:
    @cache
    def loaded() -> "NliJudge":
        from pvni.judges.nli import NliJudge

        return NliJudge(name, device)

    async def weigh(text: str, claims: Sequence[Claims]) -> list[float]:
        cases = [(text, *pair) for pair in claims]
        return await notebook.remember(
            [name, cases], lambda: asyncio.to_thread(lambda: loaded().weigh(cases))
        )

    poles = {trait: (probes.high, probes.low) for trait, probes in load_probes("en").traits.items()}
    return TraitJudge(weigh, poles, cast)
