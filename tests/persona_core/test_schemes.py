import pytest

from bot.workshop.blanks import TRAITS
from persona_core import Appraisal, Engine, Profile, ProfileError, Scene, Sentiment, Stressor, read_profile
from persona_core.cards.reading import read_character
from persona_core.cards.writing import write_character
from persona_core.defenses import choose_defense
from persona_core.resources import render
from tests.persona_core.scripted import FixedAppraiser, ScriptedModel, character, prompt_text

HEAD = 'name = "Master Shui"\ndescription = "A ferryman."\ndefense = "humor"\n'
WU_XING = (
    HEAD + 'scheme = "Wu Xing"\n[traits]\nWood = 0.5\nfire = 0.1\nearth = 0.5\nmetal = 0.5\nwater = 0.9\n'
)
OWN = (
    HEAD
    + 'scheme = "humours"\n[traits]\nblack-bile = { value = 0.8, high = "You brood.", low = "You hum." }\n'
)


def read(folder, text):
    (path := folder / "shui.toml").write_text(text, encoding="utf-8")
    return read_profile(path)


@pytest.mark.parametrize(
    ("text", "told", "untold"),
    [(WU_XING, ["You think deeply", "You are cool"], "You push ahead"), (OWN, ["You brood."], "You hum.")],
)
async def test_marked_traits_shape_the_monologue_and_the_reply(tmp_path, text, told, untold):
    model = ScriptedModel("Hmm.", "Step aboard.")
    await Engine(model, FixedAppraiser()).take_turn(Scene.first_meeting(read(tmp_path, text), "Ann", "Hello"))
    thinking, speaking = (prompt_text(request.messages) for request in model.requests)
    for prompt in (thinking, speaking):
        assert ([each in prompt for each in told], untold in prompt) == ([True] * len(told), False)


@pytest.mark.parametrize("template", ["facts", "rubric"])
def test_the_baselines_and_the_judge_are_told_what_a_trait_means(tmp_path, template):
    assert "You brood." in render(f"evaluation/{template}", profile=read(tmp_path, OWN))


@pytest.mark.parametrize("form", ["toml", "json", "png", "charx"])
@pytest.mark.parametrize("text", [WU_XING, OWN])
def test_a_scheme_survives_every_kind_of_file(tmp_path, text, form):
    profile = read(tmp_path, text)
    back = read_character(write_character(profile, form), f"shui.{form}").profile
    assert (back.scheme, back.traits, back.big_five) == (profile.scheme, profile.traits, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD, "big_five: Field required"),
        (WU_XING.replace("water = 0.9\n", ""), "traits: wu-xing also needs water"),
        (WU_XING.replace("0.9", "9"), "traits.water.value"),
        (WU_XING.replace("Wu Xing", "Wu Xang"), "wood is not in a bundled scheme"),
        (WU_XING.replace('scheme = "Wu Xing"', ""), "name their scheme"),
        (HEAD + 'scheme = "wu-xing"', "needs a table named traits"),
        (
            WU_XING + "[big_five]\n" + "\n".join(f"{name} = 0.5" for name in character().trait_values),
            "not both",
        ),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(ProfileError, match=cause):
        read(tmp_path, text)


def test_only_the_primary_defense_fires(tmp_path):
    stressors = (Appraisal(Sentiment.NEGATIVE, each, 1) for each in (Stressor.THREAT, Stressor.LOSS))
    assert [choose_defense(read(tmp_path, WU_XING), each) for each in stressors] == ["humor", None]


def test_the_form_edits_the_schemes_own_traits(tmp_path):
    profile = read(tmp_path, OWN)
    TRAITS.read(fields := profile.model_dump(), TRAITS.write(profile).replace("80", "20"))
    assert Profile.model_validate(fields).leanings == ["You hum."]


def test_a_big_five_character_is_stored_as_it_always_was():
    assert {"scheme", "traits"}.isdisjoint(character().model_dump())
