"""Sum up a stretch of talk in a few sentences."""

import asyncio
from collections.abc import Sequence

from persona_core.history import named, shortened
from persona_core.keywords import keywords
from persona_core.model import ChatModel, ChatRequest
from persona_core.reply import without_reasoning
from persona_core.resources import render
from persona_core.scene import Line
from persona_core.sentences import finished_sentences, split_sentences
from persona_core.words import detect_language

SUMMARY_TOKENS = 80
MAX_LINE_TOKENS = 60
# A small model invents freely, and an invention would be remembered for months.
LEAST_GROUNDED = 0.5


async def summarise(lines: Sequence[Line], model: ChatModel) -> str:
    """Give a summary, which is empty if the model wrote nothing that the lines bear out."""
    request = await asyncio.to_thread(_request, lines, model)
    written = without_reasoning((await model.complete(request)).text)
    return await asyncio.to_thread(_grounded, written, lines)


def _request(lines: Sequence[Line], model: ChatModel) -> ChatRequest:
    each = min(MAX_LINE_TOKENS, model.context_tokens // 2 // len(lines))
    transcript = "\n".join(shortened(named(line), each, model) for line in lines)
    language = detect_language(" ".join(line.text for line in lines)) or "en"
    messages = [
        {"role": "system", "content": render(f"{language}/summary_system")},
        {"role": "user", "content": render(f"{language}/summary", transcript=transcript)},
    ]
    return ChatRequest(messages, SUMMARY_TOKENS, temperature=0, cache_key="summary")


def _grounded(summary: str, lines: Sequence[Line]) -> str:
    said = set(keywords(" ".join(map(named, lines))))
    sentences = {
        each.strip(): keywords(each)
        for line in summary.splitlines()
        for each in split_sentences(finished_sentences(line))
    }
    return " ".join(
        sentence
        for sentence, words in sentences.items()
        if words and len(said.intersection(words)) >= LEAST_GROUNDED * len(words)
    )
