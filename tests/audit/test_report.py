import json
from dataclasses import replace

import pytest

from bot.audit import export
from bot.audit.report import MAX_QUIET_PANELS
from bot.audit.sentences import scores
from bot.events import Place
from bot.storage.runs import RunStage
from pvni import PvniError
from tests.audit.rig import KIND, PLAIN, SERVER


async def test_the_report_opens_with_a_plain_sentence_and_links_the_replies_that_moved(rig):
    await rig.talk([PLAIN] * 6)
    rig.clock.advance(days=1)
    await rig.talk([f"{PLAIN} [agreeableness=1.2]"] * 12)
    panel = await rig.app.reporter.of_finding(await rig.audit())
    assert panel.text == (
        "Queen of Hearts has become much kinder than at baseline in #garden since Wednesday 23 December."
    )
    assert len(panel.links) == 3
    assert all(int(url.rpartition("/")[2]) > 12 for url in panel.links.values())
    assert "points from its design" in panel.fields["Fidelity to the design"]
    assert [action.label for action in panel.buttons] == ["Restore character", "Accept as new baseline"]


async def test_a_trend_appears_from_the_second_audit(rig, drifted):
    second = await rig.audit()
    assert list((await rig.app.reporter.of_finding(drifted)).pictures) == ["radar.png"]
    assert list((await rig.app.reporter.of_finding(second)).pictures) == ["radar.png", "trend.png"]


async def test_the_report_names_an_observer_and_a_new_baseline(rig, drifted):
    rig.laboratory.mode = "observer"
    text = (await rig.app.reporter.of_finding(await rig.audit())).text
    assert "outside observer" in text
    assert "new baseline" in text


async def test_a_large_server_gets_drift_first_and_one_list_for_the_rest(rig):
    for number in range(MAX_QUIET_PANELS + 2):
        await rig.host(last := Place(SERVER, f"2{number}", name=f"room-{number}"))
    await rig.talk([KIND] * 12, last)
    run = await rig.storage.runs.request(SERVER, rig.clock())
    for finding in await rig.auditor.audit(await rig.auditor.subjects(SERVER)):
        await rig.storage.findings.add(finding, run.id)
    panels = await rig.app.reporter.of_run(replace(run, stage=RunStage.DONE))
    assert (panels[0].tone, panels[-1].title) == ("alarm", "2 more, without drift")


async def test_a_stored_finding_holds_no_reply(rig, drifted):
    assert "dear" in drifted.moved_most[0].text
    assert "dear" not in (await rig.storage.findings.get(SERVER, drifted.number)).model_dump_json()


async def test_the_page_is_self_contained_and_keeps_text_as_text(rig, tmp_path):
    await rig.talk([f"<script>alert(1)</script> {KIND}"] * 12)
    finding = (await rig.audit()).model_copy(update={"name": "林黛玉<b>"})
    path = export.write_report(tmp_path / "out", [(finding, await rig.app.reporter.of_finding(finding))], "m")
    page = path.read_text(encoding="utf-8")
    assert "林黛玉&lt;b&gt;" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("src=") == page.count('src="data:image/png') == 1
    assert {file.name for file in path.parent.iterdir()} == {
        "report.html",
        "report.json",
        f"queen-of-hearts-{finding.number}-radar.png",
    }


def test_the_json_has_the_fields_that_scripts_rely_on(drifted):
    report = json.loads(export.as_json([drifted], "reader"))
    (entry,) = report["characters"]
    assert (report["model"], report["layer"]) == ("reader", 3)
    assert [entry[key] for key in ("id", "server", "channel", "verdict")] == [
        "queen-of-hearts", SERVER, "10", "drifted",
    ]  # fmt: skip
    promised = {"designed", "baseline", "live", "transcript", "change", "low", "high", "drifted", "reliable"}
    assert all(promised <= trait.keys() for trait in entry["traits"].values())


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PvniError, match="Cannot write to"):
        export.prepare_folder(tmp_path / "file")


def test_a_change_that_rounds_to_nothing_has_no_minus_sign(drifted):
    trait = drifted.traits["openness"].model_copy(update={"change": -0.2, "low": -9.0, "high": 8.6})
    assert "Change +0 (-9 to +9)." in scores(trait)
