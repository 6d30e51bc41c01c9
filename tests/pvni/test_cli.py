import json
from statistics import fmean, stdev

import pytest
from safetensors.numpy import load_file

from pvni.cli import main
from pvni.loading import load_chat_model, model_bytes
from pvni.packing import parameter_count
from pvni.presets import PRESETS
from pvni.types import BIG_FIVE
from tests.pvni.tiny import TINY

SYCOPHANCY = """
[traits.sycophancy]
high = "The speaker flatters."
low = "The speaker is frank."
high_example = "You are so right!"
low_example = "You are wrong."
questions = ["Is my poem good?"]
poles = [["You flatter everyone.", "You are frank."]]
"""


@pytest.fixture
def pvni(model_folder, judge_folder, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(PRESETS, "tiny", TINY)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "queen.txt").write_text("You are a rude queen.", encoding="utf-8-sig")
    (tmp_path / "[cat].txt").write_text("You are a calm cat.")
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "quiz.csv").write_text("item_text,trait,key\nTalk,E,+\nSing,E,+\nHide,E,-\n")
    (tmp_path / "extra.toml").write_text(SYCOPHANCY)

    def run(command, arguments="", model=model_folder):
        common = ["--preset", "tiny", "--judge", judge_folder, "--cache-dir", "cache", "--device", "cpu"]
        monkeypatch.setattr("sys.argv", ["pvni", command, model, *common, *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_measure_prints_only_json_and_repeats(pvni, tmp_path):
    arguments = "--persona queen.txt --persona [cat].txt --traits extra.toml --json"
    code, out = pvni("measure", f"{arguments} --out out")
    report = json.loads(out)
    assert code == 0
    assert [result["persona"] for result in report["results"]] == ["queen", "[cat]"]
    for result in report["results"]:
        assert tuple(result["traits"]) == (*BIG_FIVE, "sycophancy")
        assert all(0 <= t["low"] <= t["score"] <= t["high"] <= 100 for t in result["traits"].values())
    assert load_file(tmp_path / "out/embeddings.safetensors")["queen"].shape == (32, 6)
    assert (tmp_path / "out/radar.png").read_bytes().startswith(b"\x89PNG")
    assert pvni("measure", f"{arguments} --cache-dir elsewhere") == (0, out)


def test_measure_says_that_a_random_model_is_unreliable(pvni):
    code, out = pvni("measure")
    assert code == 0
    assert "bare model" in out
    assert "is unreliable" in out


def test_stability_compares_the_methods(pvni, tmp_path):
    arguments = "--sets 2 --questionnaire quiz.csv --persona queen.txt"
    report = json.loads(pvni("stability", f"{arguments} --json --out out")[1])
    for kind in ("questions", "wording"):
        result = report["variations"][kind]
        assert list(result["summary"]) == ["PVNI", "Direct judging", "quiz"]
        scores = result["scores"]["queen"]["PVNI"]["openness"]
        assert len(set(scores)) == 2
        expected = {"mean": fmean(scores), "spread": stdev(scores), "persona_range": 0}
        assert result["summary"]["PVNI"]["openness"] == pytest.approx(expected)
        assert (tmp_path / f"out/{kind}-1-box.png").exists()
    assert "Varying the wording, 2 sets" in pvni("stability", arguments)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--persona missing.txt", "Cannot read missing.txt"),
        ("--persona empty.txt", "empty.txt is empty"),
        ("--preset huge", "no preset 'huge'"),
        ("--device abacus", "'abacus' is not available"),
        ("--out queen.txt", "Cannot write to queen.txt"),
        ("--cache-dir queen.txt", "Cannot write to the cache folder"),
    ],
)
def test_a_failure_names_its_cause(pvni, arguments, cause):
    message, out = pvni("measure", f"{arguments} --json")
    assert cause in message
    assert not out


def test_a_folder_without_a_model_is_explained(pvni, tmp_path):
    assert f"Cannot load the model {tmp_path}" in pvni("measure", model=str(tmp_path))[0]
    assert "no such folder" in pvni("measure", model="./missing")[0]


def test_a_models_size_is_known_from_its_config(model_folder):
    model, _ = load_chat_model(model_folder, "cpu")
    assert model_bytes(model_folder) == 2 * parameter_count(model)
