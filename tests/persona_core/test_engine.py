import pytest

from persona_core import (
    Appraisal,
    ContextOverflowError,
    Defense,
    Engine,
    Line,
    ModelAppraiser,
    ModelError,
    Sentiment,
    State,
    Stressor,
)
from persona_core.defenses import choose_defense, mechanisms
from tests.persona_core.scripted import FixedAppraiser, ScriptedModel, character, prompt_text, scene

INSULT = Appraisal(Sentiment.NEGATIVE, Stressor.HUMILIATION, 0.9)
THOUGHT = "I am secretly terrified that every one of them will see through me today."


async def test_small_talk_is_one_call_and_no_appraisal():
    model, appraiser = ScriptedModel("Kneel!"), FixedAppraiser()
    turn = await Engine(model, appraiser).take_turn(scene())
    assert (turn.reply, turn.reasons, turn.appraisal, appraiser.calls) == ("Kneel!", (), None, 0)
    assert [request.temperature for request in model.requests] == [0.7]


async def test_an_attack_is_appraised_defended_thought_over_and_answered():
    model = ScriptedModel(THOUGHT, "Kneel!")
    turn = await Engine(model, FixedAppraiser(INSULT)).take_turn(scene("You idiot"))
    thinking, speaking = (prompt_text(request.messages) for request in model.requests)
    instruction = mechanisms()[Defense.DISPLACEMENT].instruction["en"]
    assert (turn.defense, turn.appraisal) == (Defense.DISPLACEMENT, INSULT)
    assert instruction in thinking
    assert THOUGHT in speaking
    assert THOUGHT not in repr(turn)


async def test_a_reply_that_quotes_the_thought_is_made_again_without_it():
    model = ScriptedModel(THOUGHT, f"Well. {THOUGHT}", "Kneel!")
    assert (await Engine(model, FixedAppraiser()).take_turn(scene("You idiot"))).reply == "Kneel!"
    assert THOUGHT not in prompt_text(model.requests[-1].messages)


async def test_a_repeated_opening_is_made_again():
    engine = Engine(ScriptedModel("Kneel!", "Bow!"), FixedAppraiser())
    assert await engine.speak(scene(history=[Line("Queen", "Kneel!", own=True)])) == "Bow!"


@pytest.mark.parametrize(
    ("answers", "cause"), [(["", "<think>"], "empty"), ([ContextOverflowError()] * 4, "does not fit")]
)
async def test_retries_end_in_an_error(answers, cause):
    with pytest.raises(ModelError, match=cause):
        await Engine(ScriptedModel(*answers), FixedAppraiser()).take_turn(scene())


async def test_at_zero_energy_it_answers_briefly():
    model = ScriptedModel("Go.")
    assert await Engine(model, FixedAppraiser(), 100).speak(scene(state=State(0, 0))) == "Go."
    assert model.requests[0].max_tokens == 50


async def test_an_unreadable_appraisal_does_not_cost_the_reply():
    model = ScriptedModel("Not JSON", "Kneel!")
    turn = await Engine(model, ModelAppraiser(model)).take_turn(scene("You idiot"))
    assert (turn.reply, turn.appraisal) == ("Kneel!", None)


@pytest.mark.parametrize(
    ("name", "stressor", "intensity", "defense"),
    [
        ("queen-of-hearts", "accusation", 0.9, "displacement"),
        ("queen-of-hearts", "loss", 0.9, "denial"),
        ("cheshire-cat", "humiliation", 0.9, "humor"),
        ("cheshire-cat", "unwanted-feeling", 0.9, None),
        ("queen-of-hearts", "accusation", 0.3, None),
        ("queen-of-hearts", None, 0.9, None),
    ],
)
def test_the_primary_defense_goes_first_and_a_stand_in_must_suit(name, stressor, intensity, defense):
    assert choose_defense(character(name), Appraisal(Sentiment.NEGATIVE, stressor, intensity)) == defense


def test_every_stressor_has_a_defense():
    assert {kind for mechanism in mechanisms().values() for kind in mechanism.fits} == set(Stressor)


@pytest.mark.parametrize("draft", ["Ann is a tiresome little fool. Kneel!", "You secretly think: dull girl."])
async def test_one_sentence_of_the_thought_or_its_label_is_not_posted(draft):
    model = ScriptedModel("Ann is a tiresome little fool. I shall have her head by teatime.", draft, "Kneel!")
    assert (await Engine(model, FixedAppraiser()).take_turn(scene("You idiot"))).reply == "Kneel!"


async def test_a_copied_passage_is_made_again_without_the_reply_that_it_came_from():
    passage = "You will be beheaded for daring to speak such an impertinent thing!"
    model = ScriptedModel(f"Cats? {passage}", "Bow!")
    history = [Line("Ann", "Tea?"), Line("Queen", f"Never! {passage}", own=True)]
    assert await Engine(model, FixedAppraiser()).speak(scene(history=history)) == "Bow!"
    assert [passage in prompt_text(request.messages) for request in model.requests] == [True, False]
