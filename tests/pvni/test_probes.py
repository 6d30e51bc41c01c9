import subprocess
import sys

import pytest

from pvni.presets import PRESETS
from pvni.probes import load_probes, reading_questions
from pvni.prompt_sets import Variation, probe_set
from pvni.types import BIG_FIVE, PvniError


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_bundled_probes_are_complete(language):
    probes = load_probes(language)
    assert tuple(probes.traits) == BIG_FIVE
    assert all(len(set(t.questions)) >= 20 and len(set(t.poles)) == 10 for t in probes.traits.values())
    for preset in PRESETS.values():
        questions = set(reading_questions(preset, language))
        assert len(questions) == preset.reading_answers
        assert all(questions & set(trait.questions) for trait in probes.traits.values())


def test_a_language_without_probes_is_explained():
    with pytest.raises(PvniError, match="Choose from: en, zh"):
        load_probes("../en")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[traits", "not valid TOML"),
        (b'[traits.charm]\nhigh = " "', r"traits\.charm\.high.*traits\.charm\.poles"),
        (b"\xff\xfe[", "not UTF-8"),
    ],
)
def test_a_bad_trait_file_is_explained(tmp_path, content, cause):
    (path := tmp_path / "charm.toml").write_bytes(content)
    with pytest.raises(PvniError, match=f"charm.toml.*{cause}"):
        load_probes("en", [path])


def test_five_question_sets_share_no_question():
    sets = [probe_set(load_probes(), PRESETS["quick"], Variation.QUESTIONS, i, 0).questions for i in range(7)]
    assert len({question for questions in sets[:5] for question in questions}) == 100
    assert set(sets[5]) != set(sets[6])


def test_wording_sets_differ_only_in_wording():
    first, second = (probe_set(load_probes(), PRESETS["quick"], Variation.WORDING, i, 0) for i in range(2))
    assert first.questions == second.questions
    assert first.instructions != second.instructions
    assert first.traits["openness"].poles != second.traits["openness"].poles
    with pytest.raises(PvniError, match="pole prompts of openness have only 10"):
        probe_set(load_probes(), PRESETS["quick"], Variation.WORDING, 10, 0)


def test_the_light_modules_load_no_model_library():
    code = (
        "import sys, pvni.cli, pvni.plots, pvni.poles, pvni.presets, pvni.probes, pvni.scores;"
        "assert not {'torch', 'transformers', 'matplotlib.pyplot'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
