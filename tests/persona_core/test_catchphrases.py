import pytest

from persona_core import Completion, Line
from persona_core.profile import Style
from persona_core.reply import own_words
from tests.persona_core.scripted import scene

STYLE = Style(catchphrases=("Bow lower!", "都给我跪下！"), examples=("Never! Who is whispering? I know it!",))


@pytest.mark.parametrize(
    ("earlier", "draft", "spoken"),
    [
        (["Who is whispering?"], "No tea. Who is whispering? Go.", "No tea. Go."),
        (["Hm. Bow lower!"], "BOW LOWER. No tea.", "No tea."),
        (["都给我跪下！"], "没有茶。都给我跪下！", "没有茶。"),
        (["Bow lower!", "A.", "B.", "C.", "D."], "Bow lower! No tea.", "Bow lower! No tea."),
        (["Bow lower!"], "Bow lower!", "Bow lower!"),
        (["Never!"], "Never! Go.", "Never! Go."),
        (["I am an AI character."], "Hm. I am an AI character.", "Hm. I am an AI character."),
        (["Bow lower!"], 'I said: "Go. Bow lower!" Go.', 'I said: "Go. Bow lower!" Go.'),
    ],
)
def test_only_a_stock_line_that_was_said_lately_is_dropped(earlier, draft, spoken):
    profile = scene().profile.model_copy(update={"style": STYLE})
    history = [Line("Queen", text, True, at) for at, text in enumerate(earlier)]
    assert own_words(Completion(draft), scene(profile=profile, history=history)) == spoken
