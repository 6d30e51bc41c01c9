import pytest

from persona_core import Appraisal, ClassifierAppraiser, Line, ModelAppraiser, ModelError
from persona_core.classifier_appraiser import LABELS
from tests.persona_core.scripted import ScriptedModel, scene

HOSTILE = '{"sentiment": "negative", "stressor": "threat", "intensity": 0.8, "grave": false}'


class FirstWordClassifier:
    async def classify(self, texts):
        return [{label: float(text.split()[0] == label) for label in LABELS} for text in texts]


@pytest.mark.parametrize("answer", [HOSTILE, f"<think>{{}}</think>Sure!\n```json\n{HOSTILE.upper()}\n```"])
async def test_json_is_read_through_its_wrapping(answer):
    model = ScriptedModel(answer)
    assert await ModelAppraiser(model).appraise(scene()) == Appraisal("negative", "threat", 0.8)
    assert model.requests[0].temperature == 0


@pytest.mark.parametrize("answer", ["", "{", '{"sentiment": "cross"}', HOSTILE.replace("0.8", "NaN")])
async def test_anything_else_is_an_error(answer):
    with pytest.raises(ModelError):
        await ModelAppraiser(ScriptedModel(answer)).appraise(scene())


async def test_the_majority_of_readable_votes_wins():
    model = ScriptedModel('{"sentiment": "positive"}', HOSTILE, "junk", HOSTILE)
    assert (await ModelAppraiser(model, votes=4).appraise(scene())).stressor == "threat"


@pytest.mark.parametrize(
    ("earlier", "text", "expected"),
    [
        ("warm", "teasing", ("neutral", False, False)),
        ("threat", "teasing", ("negative", True, False)),
        ("warm", "humiliation lol", ("neutral", False, False)),
        ("warm", "humiliation", ("negative", True, False)),
        ("threat", "warm", ("positive", False, False)),
        ("neutral", "sorrow", ("negative", False, True)),
    ],
)
async def test_a_message_is_read_in_the_light_of_the_last(earlier, text, expected):
    found = await ClassifierAppraiser(FirstWordClassifier()).appraise(
        scene(text, history=[Line("Ann", earlier)])
    )
    assert (found.sentiment, found.is_stressful, found.grave) == expected
