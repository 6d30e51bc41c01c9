from collections import Counter
from pathlib import Path

import pytest
import torch

from pvni.chat_format import encode_text
from pvni.prompt_sets import Variation, item_set
from pvni.questionnaire import self_report
from pvni.questionnaire_file import Item, read_questionnaire
from pvni.types import BIG_FIVE, PvniError

PUBLISHED = Path(__file__).parents[3] / "shared/data/questionnaires"
ITEMS = [Item("Talk, a lot", "extraversion", False), Item("Stay calm", "neuroticism", True)]


@pytest.mark.parametrize(
    "text",
    [
        'item_text,trait,key\n"Talk, a lot",E,+\nStay calm,N,-\n',
        "\ufeffMy quiz\r\n\r\nKey;Item Text;Trait;note\r\n"
        "+1;Talk, a lot;e;\r\n;;;\r\n−; Stay calm ;Neuroticism\r\n",
        "item_text\ttrait\tkey\nTalk, a lot\tE\t1\nStay calm\tN\t-1",
    ],
)
def test_spreadsheet_habits_are_read(tmp_path, text):
    (path := tmp_path / "quiz.csv").write_bytes(text.encode())
    assert read_questionnaire(path) == ITEMS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,answer\n", "needs a header"),
        ("item_text,trait,key\n", "no items"),
        ("item_text,trait,key\nTalk,X,+\n", "line 2: 'X' is not a trait"),
        ("item_text,trait,key\n\nTalk,E\n", "line 3: the key is ''"),
        ("item_text,trait,key\n,E,+\n", "line 2: item_text is empty"),
    ],
)
def test_a_bad_questionnaire_is_explained(tmp_path, text, cause):
    (path := tmp_path / "quiz.csv").write_text(text)
    with pytest.raises(PvniError, match=cause):
        read_questionnaire(path)


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="The published questionnaires are not in this repository.")
@pytest.mark.parametrize(("name", "per_trait"), [("ipip_50.csv", 10), ("ipip_neo_120.csv", 24)])
def test_published_questionnaires_are_read(name, per_trait):
    items = read_questionnaire(PUBLISHED / name)
    assert Counter(item.trait for item in items) == dict.fromkeys(BIG_FIVE, per_trait)


def test_a_question_set_takes_half_of_each_key():
    items = [Item(str(number), "openness", number < 4) for number in range(12)]
    first, second = (item_set(items, Variation.QUESTIONS, index, 0) for index in range(2))
    assert Counter(item.reverse for item in first) == {True: 2, False: 4}
    assert set(first) != set(second)


def test_agreeing_counts_against_a_reversed_item(backbone):
    bias = torch.zeros(len(backbone.tokenizer))
    bias[encode_text(backbone.tokenizer, "4")] = 50
    backbone.model.lm_head.bias = torch.nn.Parameter(bias)
    assert self_report(backbone, "Be you.", ITEMS) == pytest.approx({"extraversion": 75, "neuroticism": 25})
