import pytest

from persona_core import Relationship
from persona_core.trigger import reasons_to_think
from persona_core.words import Words, detect_language
from tests.persona_core.scripted import scene


@pytest.mark.parametrize(
    ("name", "text", "reasons"),
    [
        ("queen-of-hearts", "What time is it?", ()),
        ("queen-of-hearts", "I HATE you", ("emotion",)),
        ("queen-of-hearts", "Who took the tarts?", ("interest",)),
        ("queen-of-hearts", "Whatever, let us start on the prose.", ()),
        ("queen-of-hearts", "I love croquet", ("emotion", "interest")),
        ("lin-daiyu", "今天我们一起去葬花好吗", ("interest",)),
        ("lin-daiyu", "你真是个讨厌鬼", ("emotion",)),
        ("lin-daiyu", "我新买了一台滚筒洗衣机", ()),
    ],
)
def test_whole_words_give_the_reasons(name, text, reasons):
    assert reasons_to_think(scene(text, name)) == reasons


@pytest.mark.parametrize(
    ("changes", "reasons"), [((), ("first-encounter",)), ((0, -3), ("relationship",)), ((5, 0), ())]
)
def test_the_relationship_gives_the_reasons(changes, reasons):
    assert reasons_to_think(scene(relationship=Relationship(changes=changes))) == reasons


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("林妹妹今天好吗", "林妹妹"),
        ("请问黛玉在吗", "黛玉"),
        ("我想问问颦儿这件事", "颦儿"),
        ("我问凤姐一句话", "凤姐"),
        ("你好Holmes先生", "holmes"),
        ("good day, mr. holmes!", "Mr. Holmes"),
    ],
)
def test_an_alias_is_found_with_or_without_spaces(text, alias):
    assert Words(text).has_any([alias])


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How are you, 黛玉?", "en"),
        ("Holmes你好吗", "zh"),
        ("元気ですか", None),
        ("¿Cómo estás?", None),
        ("👍", None),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
