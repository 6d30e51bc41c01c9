import pytest

from persona_core import Completion
from persona_core.reply import own_words
from tests.persona_core.scripted import scene


@pytest.mark.parametrize(
    ("raw", "spoken"),
    [
        ("<think>plan</think>Hi", "Hi"),
        ("plan</think>Hi", "Hi"),
        ("Hi<think>plan", "Hi"),
        ("<think>plan", ""),
        ("Queen: Kneel!\nAnn: Yes, Majesty.", "Kneel!"),
        ("**Queen of Hearts:** Kneel! Ann: Yes.", "Kneel!"),
        ("Kneel!\nWhite Rabbit: Oh dear!", "Kneel!"),
        ("Ann: Yes, Majesty.", ""),
        ("[You feel cross.] Kneel!", "Kneel!"),
        ("[Queen of Hearts]", ""),
        ("[Queen of Hearts]: Kneel!", "Kneel!"),
        ('"Kneel!"', "Kneel!"),
        ("[Kneel, all of you!", "Kneel, all of you!"),
        ("Queen：跪下！\nAnn：遵命。", "跪下！"),
    ],
)
def test_only_the_characters_own_speech_is_kept(raw, spoken):
    assert own_words(Completion(raw), scene()) == spoken


@pytest.mark.parametrize(
    "text", ["Note: tea is at 4:30.", "Look!\n```\nAnn: 1\n```", "[Rules](rules) apply."]
)
def test_ordinary_text_is_left_alone(text):
    assert own_words(Completion(text), scene()) == text


@pytest.mark.parametrize(
    ("raw", "spoken"),
    [("Kneel! And th", "Kneel!"), ("跪下！还有", "跪下！"), ("And", "And…"), ("Go! Fetch Mr. Wh", "Go!")],
)
def test_a_cut_reply_ends_at_a_sentence(raw, spoken):
    assert own_words(Completion(raw, truncated=True), scene()) == spoken


@pytest.mark.parametrize(
    ("raw", "spoken"),
    [
        ("Never! " * 9 + "Nev", "Never! Never!"),
        ("I will not sing for the likes of you! Go. " * 5, "I will not sing for the likes of you! Go. Go."),
        ("Well, no, no, no, no, no, no, no", "Well, no, no…"),
        (
            "I will never go back to that house\n" * 6 + "I will",
            "I will never go back to that house\nI will…",
        ),
        (
            "*She sighs. "
            + "The night is long and very cold. " * 2
            + "The night is long and very cold.* Go. An",
            "*She sighs. The night is long and very cold.* Go.",
        ),
        ("我不唱！" * 9, "我不唱！我不唱！"),
        ("No! No! You owe me 100000000 pounds. An", "No! No! You owe me 100000000 pounds."),
    ],
)
def test_a_loop_that_ran_into_the_limit_is_dropped_but_a_refrain_is_kept(raw, spoken):
    assert own_words(Completion(raw, truncated=True), scene()) == spoken
    assert own_words(Completion(raw), scene()) == raw.strip()
