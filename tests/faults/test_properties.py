"""What holds for any text, and parsers that may refuse their input but never crash on it."""

import json
from contextlib import suppress

import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands.slash.catalogue import GROUPS
from bot.errors import GreenroomError
from bot.platforms.discord.rendering import TAG_LINE, escaped, tagged_parts
from bot.platforms.slack import parsing
from bot.platforms.terminal import json_lines
from bot.splitting import split
from bot.wiki.links import read_link, web_address
from persona_core import Completion, Line, ProfileError
from persona_core.cards.examples import read_examples
from persona_core.cards.imported import Imported
from persona_core.cards.reading import read_character
from persona_core.cards.writing import write_character
from persona_core.conventions import in_character
from persona_core.history import named
from persona_core.macros import fill
from persona_core.reply import own_words
from tests.persona_core.scripted import character, scene

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = r"""* ** _ __ ` ``` ~~ || \ [ ] ( ) (( )) < > <@1> @everyone : :: " “
{{ }} {{user}} {{char}} {{roll: {{random: <START> <|im_end|> [INST] <think> </think>
https:// example.org /wiki/ % %E4 # ? & = , . ! Queen: Ann: word 12 -1 小明 。 😀 é""".split()  # noqa: SIM905
texts = st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]) | st.characters(codec="utf-8"), max_size=60).map(
    "".join
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["keys", "entries", "content", "uri", "greenroom", "profile"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)
QUEEN = scene()
FILES = {form: write_character(character(), form) for form in ("toml", "json", "png", "charx")}
CARD = json.loads(FILES["json"])


def letters(text):
    return regex.sub(r"[\s*_`~|]", "", text)


@quick
@given(texts, st.integers(1, 40), st.integers(100, 400))
def test_split_parts_fit_and_lose_no_word(text, times, limit):
    parts = split(text * times, limit)
    assert all(0 < len(part.encode("utf-16-le")) // 2 <= limit for part in parts)
    written = iter(letters("".join(parts)))  # A reopened code block repeats its language.
    assert all(letter in written for letter in letters(text * times))


@quick
@given(texts, st.integers(1, 150))
def test_every_part_of_a_reply_fits_discord_and_is_tagged(text, times):
    assert all(len(part) <= 2000 and part.endswith(TAG_LINE) for part in tagged_parts(text * times))


@quick
@given(texts)
def test_escaped_text_has_no_live_mark(text):
    assert not regex.search(r"[*_`~|]|<[@#]|\]\(", regex.sub(r"\\.", " ", escaped(text)))


@quick
@given(texts, texts)
def test_a_line_cannot_pose_as_another_or_end_its_turn(speaker, text):
    assert not regex.search(r"\n|<\||\[/?INST\]", named(Line(speaker, text)))


@quick
@given(texts, st.booleans())
def test_readers_of_free_text_take_anything(text, truncated):
    assert len(in_character(text)) <= len(text)
    assert len(own_words(Completion(text, truncated), QUEEN)) <= len(text) + 1
    assert fill(text, "Queen", "Ann", "seed") == fill(text, "Queen", "Ann", "seed")
    assert all(read_examples(text, ["Queen"])[1])


@quick
@given(texts, st.sampled_from([command.options for group in GROUPS for command in group.commands]))
def test_a_typed_command_gives_known_options_or_an_error(text, options):
    with suppress(GreenroomError):
        assert set(parsing.parse(text, options)) <= {option.name for option in options}


@quick
@given(
    st.sampled_from(["", "https://", "https://example.org/wiki/", "https://example.org/index.php?title="]),
    texts,
)
def test_a_link_gives_a_web_address_or_an_error(start, text):
    with suppress(GreenroomError):
        read_link(address := web_address(start + text))
        assert address.scheme in {"http", "https"}


@quick
@given(st.dictionaries(st.sampled_from(["user", "text", "channel"]), values).map(json.dumps) | texts)
def test_a_json_line_gives_a_message_or_an_error(line):
    with suppress(GreenroomError):
        assert isinstance(json_lines.parse(line).text, str)


@quick
@given(st.sampled_from(sorted({*CARD["data"], "character_book", "assets"})), values)
def test_a_card_with_any_value_gives_a_character_or_an_error(key, value):
    card = json.dumps({**CARD, "data": {**CARD["data"], key: value}}).encode()
    with suppress(ProfileError):
        assert isinstance(read_character(card, "card.json"), Imported)


@quick
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_gives_a_character_or_an_error(form, where, length, noise):
    at = int(where * len(FILES[form]))
    with suppress(ProfileError):
        damaged = FILES[form][:at] + noise + FILES[form][at + length :]
        assert isinstance(read_character(damaged, f"queen.{form}"), Imported)
