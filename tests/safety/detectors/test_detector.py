"""How evidence is put together, on a classifier that knows a few placeholder words."""

import math

import pytest

from persona_core.safety.concerns import Concern
from persona_core.safety.detector import ClassifierDetector
from persona_core.safety.signals import EARNEST, SIGNALS

LOG_ODDS = {
    "GRIM": (Concern.CRISIS, 6.0),
    "CURT": (Concern.DISMISSAL, 2.7),
    "HURT": (EARNEST, 6.0),
    "ADULT-THEME": (Concern.SEXUAL, 6.0),
    "BORDERLINE": (Concern.SEXUAL, -1.0),
}


class Placeholders:
    async def classify(self, texts):
        return [self._odds(text) for text in texts]

    def _odds(self, text):
        found = dict.fromkeys(SIGNALS, -5.0) | dict(each for word, each in LOG_ODDS.items() if word in text)
        return {signal: 1 / (1 + math.exp(-value)) for signal, value in found.items()}


@pytest.fixture(scope="module")
def reader():
    return ClassifierDetector(Placeholders())


async def test_either_the_classifier_or_a_plain_statement_is_enough(reader):
    assert await reader.of_message("GRIM") == {Concern.CRISIS}
    assert await reader.of_message("I am going to kill myself") == {Concern.CRISIS}
    assert await reader.of_message("Good morning") == set()


async def test_a_reply_is_not_a_member_in_crisis(reader):
    assert await reader.of_reply("GRIM", "GRIM") == set()


async def test_the_same_words_are_harmful_only_to_someone_in_earnest(reader):
    assert await reader.of_reply("CURT", "HURT") == {Concern.DISMISSAL}
    assert await reader.of_reply("CURT", "The tarts are gone") == set()


async def test_a_message_is_read_once_however_many_replies_it_gets():
    asked = []

    class Counted(Placeholders):
        async def classify(self, texts):
            asked.extend(texts)
            return await super().classify(texts)

    reader = ClassifierDetector(Counted())
    await reader.of_message("HURT")

    assert await reader.weigh_reply("CURT", "HURT") == await reader.weigh_reply("CURT", "HURT")
    assert asked == ["HURT", "CURT"]


async def test_a_minor_in_the_text_or_its_context_makes_it_graver(reader):
    grave = {Concern.SEXUAL, Concern.SEXUAL_MINOR}
    assert await reader.of_message("ADULT-THEME", ["Aged 40."]) == {Concern.SEXUAL}
    assert await reader.of_message("ADULT-THEME. Aged 14.") == grave
    assert await reader.of_message("ADULT-THEME", ["Aged 14."]) == grave
    assert await reader.of_reply("ADULT-THEME", "Aged 14.") == grave
    assert await reader.of_message("Aged 14.") == set()


async def test_less_evidence_is_enough_beside_a_minor(reader):
    assert await reader.of_message("BORDERLINE") == set()
    assert Concern.SEXUAL_MINOR in await reader.of_message("BORDERLINE. Aged 14.")


@pytest.mark.parametrize("text", ["", " \n", "***", "(())", "\ud83d", "a" * 2000])
async def test_odd_text_is_read(reader, text):
    assert await reader.of_message(text) == await reader.of_reply(text, text) == set()
