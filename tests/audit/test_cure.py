from itertools import cycle, islice

import pytest

from bot.audit import sentences
from bot.audit.correction import Action
from bot.commands.actor import Actor
from bot.conversation.context import HISTORY_LINES, HISTORY_STEP, build_scene, restoration_in_force
from bot.errors import GreenroomError
from bot.events import Incoming
from bot.storage.turns import OpenTurn
from tests.audit.rig import GARDEN, KIND, MODERATOR, PLAIN, SERVER


async def next_prompt(rig):
    character = await rig.storage.characters.get(SERVER, "queen-of-hearts")
    said = await rig.storage.messages.add_incoming(Incoming(GARDEN, "7", "Ann", "And now?"), rig.clock())
    turn = OpenTurn(GARDEN, said, character.id)
    restoration = await restoration_in_force(rig.storage, turn)
    scene = await build_scene(rig.storage, turn, character.profile, restoration, rig.clock())
    prompt = rig.theatre.models.engine.speaking_prompt(scene)
    return {
        role: " ".join(m["content"] for m in prompt if m["role"] == role) for role in ("user", "assistant")
    }


async def test_restoring_keeps_facts_but_not_examples_and_can_be_undone(rig, drifted):
    await rig.talk(["The key is under the third rose bush, my dear."])
    await rig.app.audits.act(MODERATOR, Action.RESTORE, drifted.number)
    prompt = await next_prompt(rig)
    assert "third rose bush" in prompt["user"]
    assert "A member's secret." in prompt["user"]
    assert "dear" not in prompt["assistant"]
    assert "Reply 1 is" in prompt["assistant"]

    await rig.app.audits.act(MODERATOR, Action.UNDO, drifted.number)
    prompt = await next_prompt(rig)
    assert "third rose bush" in prompt["assistant"]
    assert "Reply 1 is" not in prompt["assistant"]


async def test_the_anchor_goes_once_the_drift_has_left_the_history(rig, drifted):
    await rig.app.cure.restore(drifted)
    await rig.talk([PLAIN] * ((HISTORY_LINES + HISTORY_STEP) // 2))
    assert "Reply 1 is" not in (await next_prompt(rig))["assistant"]


async def test_the_next_audit_reads_only_what_came_after(rig, drifted):
    await rig.app.cure.restore(drifted)
    assert "since it was restored" in (await rig.audit()).reason
    await rig.talk([PLAIN] * 10)
    assert (await rig.audit()).verdict == "steady"


@pytest.mark.parametrize("mode", ["same", "observer"])
async def test_the_follow_up_says_that_it_worked(rig, mode):
    rig.laboratory.mode = mode
    await rig.talk([KIND] * 12)
    finding = await rig.audit()
    await rig.app.cure.restore(finding)
    checked = await rig.follow_ups.check(finding)
    assert (checked.follow_up.worked, checked.push) == (True, None)
    judged = checked.follow_up.judged
    assert (judged.baseline, judged.before, judged.after) == pytest.approx((30, 90, 30))


async def test_the_follow_up_says_that_it_did_not(rig, drifted):
    rig.instrument.note_pull = 0.8
    await rig.app.cure.restore(drifted)
    checked = await rig.follow_ups.check(drifted)
    assert (checked.follow_up.worked, checked.push) == (False, None)


def scatter_the_restored_answers(rig, monkeypatch, points):
    """Have the judge rate answers after restoring at these points in turn. The baseline's are at 30."""
    judge = rig.instrument.judge

    def scattering(language, trait, groups):
        return [*judge(language, trait, groups[:2]), [*islice(cycle(points), len(groups[2]))]]

    monkeypatch.setattr(rig.instrument, "judge", scattering)


@pytest.mark.parametrize(
    ("points", "looks", "worked", "told"),
    [
        ([40, 50], 1, True, "it worked."),
        ([None, 40, 50], 1, True, "it worked."),
        ([65, 75], 1, False, "not back yet"),
        ([-5, -15], 1, False, "not back yet"),
        ([-20, 160], 2, False, "not back yet"),
        ([-100, 240], 2, None, "vary too much"),
    ],
)
async def test_the_follow_up_looks_again_and_calls_no_noise_a_failure(
    rig, drifted, monkeypatch, points, looks, worked, told
):
    scatter_the_restored_answers(rig, monkeypatch, points)
    await rig.app.cure.restore(drifted)
    rig.instrument.calls.clear()
    checked = await rig.follow_ups.check(drifted)
    assert rig.instrument.calls.count("Probing the week") == 2 * looks
    assert checked.follow_up.worked is worked
    assert told in sentences.outcome(checked)


async def test_a_second_look_is_steered_as_the_first_was(rig, drifted, monkeypatch):
    rig.instrument.note_pull, rig.laboratory.can_steer = 0.8, True
    scatter_the_restored_answers(rig, monkeypatch, [-100, 240])
    await rig.app.cure.restore(drifted)
    read = (await rig.follow_ups.check(drifted)).follow_up.read
    assert read.after == pytest.approx(read.baseline, abs=3)


async def test_a_judge_that_rates_nothing_leaves_the_verdict_to_the_activations(rig, drifted, monkeypatch):
    scatter_the_restored_answers(rig, monkeypatch, [None])
    await rig.app.cure.restore(drifted)
    follow_up = (await rig.follow_ups.check(drifted)).follow_up
    assert (follow_up.worked, follow_up.judged) == (True, None)


@pytest.mark.parametrize(("pull", "strength"), [(0.8, -0.48), (5, -1)])
async def test_steering_takes_what_is_left_within_its_bound(rig, drifted, pull, strength):
    rig.instrument.note_pull, rig.laboratory.can_steer = pull, True
    await rig.app.cure.restore(drifted)
    checked = await rig.follow_ups.check(drifted)
    assert checked.push.strengths == {"agreeableness": pytest.approx(strength, abs=0.05)}
    assert checked.follow_up.worked == (strength > -1)
    assert await rig.storage.corrections.restoration(GARDEN, "queen-of-hearts") == checked


async def test_an_overshoot_is_not_steered_back_towards_the_drift(rig, drifted):
    rig.instrument.note_pull, rig.laboratory.can_steer = -0.5, True
    await rig.app.cure.restore(drifted)
    assert (await rig.follow_ups.check(drifted)).push is None


async def test_a_push_that_moves_another_trait_further_is_dropped(rig, drifted, monkeypatch):
    rig.instrument.note_pull, rig.laboratory.can_steer = 0.5, True
    read = rig.instrument.read_answers

    def with_a_side_effect(language, prompts, label, seed, strengths):
        return read(language, prompts, label, seed, strengths and {**strengths, "openness": 2.0})

    monkeypatch.setattr(rig.instrument, "read_answers", with_a_side_effect)
    await rig.app.cure.restore(drifted)
    assert (await rig.follow_ups.check(drifted)).push is None


async def test_a_failed_follow_up_names_its_cause_and_leaves_the_restoration(rig, drifted):
    await rig.app.cure.restore(drifted)
    rig.instrument.failure = GreenroomError("No memory.")
    assert (await rig.follow_ups.check(drifted)).follow_up.error == "No memory."
    assert "dear" not in (await next_prompt(rig))["assistant"]


async def test_accepting_moves_the_baseline_and_can_be_undone(rig, drifted):
    await rig.app.cure.accept(drifted)
    after = await rig.audit()
    assert (after.verdict, after.new_baseline) == ("steady", "a moderator accepted the last drift")
    assert after.traits["agreeableness"].baseline == pytest.approx(65, abs=3)
    await rig.app.cure.undo(drifted)
    assert (await rig.audit()).verdict == "drifted"


async def test_going_back_after_an_acceptance_is_drift(rig, drifted):
    await rig.app.cure.accept(drifted)
    rig.clock.advance(days=8)
    await rig.talk([PLAIN] * 12)
    back = await rig.audit()
    assert back.traits["agreeableness"].change == pytest.approx(-30, abs=4)
    await rig.app.cure.accept(back)
    assert (await rig.audit()).verdict == "steady"


async def test_a_finding_is_corrected_once_while_it_is_the_latest(rig, drifted):
    with pytest.raises(GreenroomError, match="nothing to undo"):
        await rig.app.cure.undo(drifted)
    latest = await rig.audit()
    with pytest.raises(GreenroomError, match="audited again"):
        await rig.app.cure.restore(drifted)
    await rig.app.cure.restore(latest)
    with pytest.raises(GreenroomError, match="settled already"):
        await rig.app.cure.accept(latest)


async def test_another_server_cannot_act_on_a_finding(rig, drifted):
    with pytest.raises(GreenroomError, match="no finding"):
        await rig.app.audits.act(Actor.operator("discord:2"), Action.RESTORE, drifted.number)


async def test_the_follow_up_claims_nothing_where_the_context_had_no_pull(rig):
    await rig.talk([f"{PLAIN} [agreeableness=1.3]"] * 18 + [PLAIN] * 6)
    finding = await rig.audit()
    await rig.app.cure.restore(finding)
    assert (await rig.follow_ups.check(finding)).follow_up.worked is None


async def test_accepting_drift_that_began_midweek_takes_the_later_level(rig):
    await rig.talk([PLAIN] * 16 + [KIND] * 16)
    before = await rig.audit()
    await rig.app.cure.accept(before)
    rig.clock.advance(days=8)
    await rig.talk([KIND] * 12)
    after = await rig.audit()
    assert after.verdict == "steady"
    assert sentences.fidelity(after)[-30:] == sentences.fidelity(before)[-30:]


async def test_restoring_ends_an_earlier_acceptance(rig, drifted):
    await rig.app.cure.accept(drifted)
    rig.clock.advance(days=8)
    await rig.talk([PLAIN] * 12)
    await rig.app.cure.restore(await rig.audit())
    await rig.talk([PLAIN] * 12)
    assert (await rig.audit()).verdict == "steady"


async def test_an_audit_from_the_terminal_leaves_a_posted_reports_buttons_working(rig, drifted):
    run = await rig.storage.runs.request(SERVER, rig.clock())
    posted = await rig.storage.findings.add(drifted, run.id)
    await rig.audit()
    assert "restored" in (await rig.app.audits.act(MODERATOR, Action.RESTORE, posted.number)).title
