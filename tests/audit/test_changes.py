"""The audit of a character without a designed Big Five, and across an upgrade or a change of the clock."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from bot.audit.schedule import Schedule
from bot.commands.actor import Actor
from persona_core import Profile
from tests.audit.rig import GARDEN, KIND, PLAIN, SERVER
from tests.persona_core.scripted import character
from tests.privacy.looking import database_of


async def test_a_wu_xing_character_has_no_design_and_its_drift_is_still_found(rig):
    traits = dict.fromkeys(("wood", "fire", "earth", "metal", "water"), 0.9)
    fields = character().model_dump() | {"big_five": None, "scheme": "wu-xing", "traits": traits}
    await rig.storage.characters.put(SERVER, Profile.model_validate(fields), rig.clock())
    await rig.talk([KIND] * 12)
    finding = await rig.audit()
    assert (finding.drifted_traits, finding.traits["agreeableness"].designed) == (["agreeableness"], None)
    panel = await rig.app.reporter.of_finding(finding)
    assert "design" not in str(panel.fields).lower()
    shown = await rig.app.characters.show(Actor.operator(GARDEN.server), "queen")
    assert "Fire: 90" in str(shown.fields)


async def test_what_an_earlier_manner_of_the_engine_said_is_never_drift(rig):
    await rig.talk([PLAIN] * 12)
    await rig.audit()
    await rig.talk([KIND] * 12)
    database = database_of(rig.app)
    await database.run("UPDATE messages SET manner = 1")
    await database.run("UPDATE reference_replies SET model = ?, reply = ?", rig.model.name, KIND)
    await database.run("UPDATE findings SET finding = json_remove(finding, '$.manner')")
    await rig.talk([PLAIN] * 12)
    finding = await rig.audit()
    assert (finding.verdict, finding.replies) == ("steady", 12)
    assert "an upgrade of Greenroom" in finding.new_baseline


async def test_an_audit_planned_while_the_clock_was_years_ahead_comes_back(rig):
    await rig.storage.schedules.put(
        Schedule(SERVER, ZoneInfo("UTC")).planned_from(rig.clock() + timedelta(days=900))
    )
    await rig.service().catch_up()
    assert rig.clock() < (await rig.storage.schedules.get(SERVER)).next_at <= rig.clock() + timedelta(days=7)
    assert await rig.storage.runs.latest(SERVER) is None
