from tests.faults.harness import run


async def test_kills_under_load_lose_nothing_stored_and_repeat_nothing(tmp_path):
    tally = await run(tmp_path, kills=12, seed=1)
    assert tally.faults == []
    assert min(tally.turns_cut_short, tally.replies, tally.reports - tally.reports_never_posted) > 0
