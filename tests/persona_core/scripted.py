"""A scripted model and appraiser, and scenes to play them in."""

from dataclasses import replace
from pathlib import Path

import characters
from persona_core import Appraisal, Completion, Line, Relationship, Scene, Sentiment, State, read_profile

CAST = Path(characters.__file__).parent
CALM = Appraisal(Sentiment.NEUTRAL)


def character(name="queen-of-hearts"):
    return read_profile(CAST / f"{name}.toml")


def scene(text="Nice weather today.", name="queen-of-hearts", speaker="Ann", history=(), **changes):
    profile = character(name)
    message = Line(speaker, text, position=len(history))
    acquainted = Scene(profile, State.at_rest(profile), Relationship(changes=(0,)), tuple(history), message)
    return replace(acquainted, **changes)


def prompt_text(messages):
    return "\n".join(message["content"] for message in messages)


class ScriptedModel:
    name = "scripted"

    def __init__(self, *answers, context_tokens=4096):
        self.answers, self.requests, self.context_tokens = list(answers), [], context_tokens

    def count_tokens(self, text):
        return len(text) // 4 + 1

    async def complete(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return Completion(answer)


class FixedAppraiser:
    def __init__(self, appraisal=CALM):
        self.appraisal, self.calls = appraisal, 0

    async def appraise(self, scene):
        self.calls += 1
        return self.appraisal
