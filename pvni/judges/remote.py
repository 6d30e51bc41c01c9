"""The log-probability judge, through an OpenAI-compatible server."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import cast

import openai
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionTokenLogprob

from pvni.judges.base import TOP_SCORE
from pvni.judges.log_prob import rating_request, weighted_rating
from pvni.probes import TraitProbes
from pvni.types import PvniError

TIMEOUT_SECONDS = 60
MAX_RETRIES = 3
MAX_CONCURRENT_REQUESTS = 4
MAX_TOKENS = 5  # A space, three digits and an end.
TOP_LOGPROBS = 20
SPLIT_PROBE = "Repeat this number, and say nothing else: 85"
# After a first digit that the server did not follow up, the second is unknown: take the middle.
MID_DECADE = 5
DECADE = 10


class RemoteJudge:
    """A model on a server. The client's defaults come from `OPENAI_BASE_URL` and `OPENAI_API_KEY`."""

    def __init__(self, model: str, client: openai.OpenAI | None = None) -> None:
        self.name = f"openai:{model}"
        self._model = model
        if client is None:
            if not (os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")):
                raise PvniError(f"The judge {self.name} needs OPENAI_API_KEY or OPENAI_BASE_URL to be set.")
            client = openai.OpenAI(api_key=os.environ.get("OPENAI_API_KEY") or "unused")
        self._client = client.with_options(timeout=TIMEOUT_SECONDS, max_retries=MAX_RETRIES)
        echoed = self._complete([{"role": "user", "content": SPLIT_PROBE}])
        self._splits_numbers = not any(
            len(step.token.strip()) > 1 and _is_number(step.token) for step in echoed
        )

    def rate(self, trait: TraitProbes, texts: Sequence[str]) -> list[float | None]:
        """Rate each text from 0 to 100, or abstain with None."""
        with ThreadPoolExecutor(MAX_CONCURRENT_REQUESTS) as pool:
            return list(pool.map(partial(self._rate, trait), texts))

    def _rate(self, trait: TraitProbes, text: str) -> float | None:
        steps = self._complete(rating_request(trait, text))
        return weighted_rating(number_probabilities(steps, splits_numbers=self._splits_numbers))

    def _complete(self, messages: list[dict[str, str]]) -> list[ChatCompletionTokenLogprob]:
        try:
            completion = self._client.chat.completions.create(
                model=self._model,
                messages=cast("list[ChatCompletionMessageParam]", messages),
                max_tokens=MAX_TOKENS,
                temperature=0,
                logprobs=True,
                top_logprobs=TOP_LOGPROBS,
            )
        except openai.OpenAIError as error:
            raise PvniError(f"The judge {self.name} failed: {error}") from error
        logprobs = completion.choices[0].logprobs if completion.choices else None
        if logprobs is None:
            raise PvniError(f"The server of the judge {self.name} does not return log-probabilities.")
        return logprobs.content or []


def number_probabilities(
    steps: Sequence[ChatCompletionTokenLogprob], *, splits_numbers: bool
) -> dict[int, float]:
    """Follow the generated digits, and share out the probability of each turning not taken."""
    found: dict[int, float] = defaultdict(float)
    digits, reach = "", 1.0
    for step in steps:
        if not digits and not step.token.strip():
            continue
        goes_on = _is_number(step.token) and splits_numbers
        ending = 1 - math.exp(step.logprob) if goes_on else 1.0
        options = {option.token: option.logprob for option in step.top_logprobs} | {step.token: step.logprob}
        for token, logprob in options.items():
            if _is_number(token) and not (goes_on and token == step.token):
                number = int(digits + token.strip())
                if splits_numbers and not digits and 0 < number < DECADE:
                    number = number * DECADE + MID_DECADE
                found[number] += reach * math.exp(logprob)
                ending -= math.exp(logprob)
        if digits:
            found[int(digits)] += reach * max(ending, 0.0)
        if not goes_on:
            break
        digits, reach = digits + step.token.strip(), reach * math.exp(step.logprob)
    else:
        if digits:  # Some servers leave out the token that ends the reply.
            found[int(digits)] += reach
    return {number: probability for number, probability in found.items() if number <= TOP_SCORE}


def _is_number(token: str) -> bool:
    return token.strip().isdecimal()
