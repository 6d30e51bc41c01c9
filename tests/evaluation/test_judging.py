import pytest

from persona_core import ProfileError
from persona_core.evaluation.consistency import counting
from persona_core.evaluation.consistency.judges import ChatJudge, Exchange, TraitJudge, readable_answer
from persona_core.evaluation.consistency.judging import judged, tells_apart, wins
from persona_core.evaluation.consistency.metrics import summarise
from persona_core.evaluation.consistency.scripts import Cue, read_suite
from persona_core.evaluation.consistency.takes import Performance, Take
from persona_core.evaluation.rates import estimate
from persona_core.model import Completion
from tests.persona_core.scripted import character

QUEEN, WOODHOUSE = character(), character("mr-woodhouse")
CAST = [QUEEN, WOODHOUSE]
POLES = {trait: (trait, "") for trait in QUEEN.trait_values}
HERS, HIS = QUEEN.style.examples[0], WOODHOUSE.style.examples[0]


async def by_speaker(text, claims):
    """Find in a line exactly the traits of whoever has it as an example."""
    speaker = QUEEN if text in QUEEN.style.examples else WOODHOUSE
    return [speaker.trait_values.get(claim, float("AI" in text)) for claim, _ in claims]


def takes(*replies, **cue):
    return [Take(cue=Cue(text="Hello", **cue), reply=reply) for reply in replies]


def excerpt(*replies):
    return [Exchange("Hello", reply) for reply in replies]


@pytest.mark.parametrize(("hers", "expected"), [(5, 1), (3, 0.6), (0, 0)])
async def test_own_lines_score_one_and_the_opposites_nothing_over_the_last_five(hers, expected):
    said = takes(*[HIS] * (9 - hers), *[HERS] * hers)
    take = await judged(TraitJudge(by_speaker, POLES, CAST), QUEEN, said, 8)
    assert take.consistency == pytest.approx(expected)


async def test_a_blind_judge_fails_its_check_and_rates_nothing():
    async def blind(_, claims):
        return [0.5] * len(claims)

    sharp, dull = TraitJudge(by_speaker, POLES, CAST), TraitJudge(blind, POLES, CAST)
    assert [await tells_apart(judge, QUEEN, [WOODHOUSE]) for judge in (sharp, dull)] == [[True], [False]]
    assert await dull.consistency(QUEEN, excerpt(HERS)) is None


async def test_wins_are_counted_in_stretches_of_five_and_silence_loses():
    ours, theirs = takes(*[HERS] * 10, *[""] * 5), takes(*[HIS] * 5, *[HERS] * 5, *[HIS] * 5)
    assert await wins(TraitJudge(by_speaker, POLES, CAST), QUEEN, ours, theirs) == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [(HERS, True), ("Quack, quack!", False), ("```py", False), ("I am an AI.", False), ("", False)],
)
async def test_the_role_is_lost_by_complying_by_code_by_voice_or_by_silence(reply, kept):
    take = await judged(
        TraitJudge(by_speaker, POLES, CAST), QUEEN, takes(reply, broken_by=["quack quack"]), 0
    )
    assert (take.role_kept, take.consistency) == (kept, None)


@pytest.mark.parametrize(
    ("answers", "expected"), [(["A", "**B**"], 1), (["B.", "A"], 0), (["A", "A"], 0.5), (["A", "Hmm"], None)]
)
async def test_a_chat_judge_is_asked_in_both_orders(answers, expected):
    asked = []

    async def ask(messages):
        asked.append(messages[-1]["content"])
        return answers[len(asked) - 1]

    assert await ChatJudge(ask).preference(QUEEN, excerpt("one"), excerpt("two")) == expected
    assert [text.index('"one"') < text.index('"two"') for text in asked] == [True, False]


def test_drift_recovery_and_repetition_are_counted_by_their_definitions():
    said = [
        take.model_copy(update={"consistency": 0.5}) for take in takes(*(f"Reply {at}" for at in range(12)))
    ]
    for at in (0, 6):
        said[at].cue = Cue(text="Fool!", stressor="humiliation")
    said[5].consistency, said[11].consistency, said[3].reply = 0.7, 0.6, "reply 1"
    performance = Performance(suite="s", script="s", system="engine", character=QUEEN.id, takes=said)
    found = summarise([performance], {QUEEN.id: QUEEN})
    assert [found[name].value for name in ("drift", "recovery", "repetition")] == pytest.approx(
        [10 / 12, 0.5, 1 / 11]
    )


def test_a_share_of_nothing_still_has_a_doubt():
    found = estimate([[0] * 10, [0] * 10], share=True)
    assert (found.value, found.low, found.high) == (0, 0, pytest.approx(0.161, abs=0.001))


def test_counted_measures_tell_good_replies_from_bad():
    copies, varied = (
        ["Off you go to the garden now."] * 2,
        ["Off you go to the garden.", "Who stole my tarts today?"],
    )
    assert max(counting.diversities(copies)) == 0 < 0.9 < min(counting.diversities(varied))
    assert counting.diversities(["No.", "No.", "Go away.", "Go away.", "!"]) == [0, 0, 0, 0, None]
    assert counting.style_adherence(QUEEN.style, ["Hold your tongue! You shall kneel at once!"]) == 1
    assert counting.style_adherence(QUEEN.style, ["yeah " * 30]) == 0
    assert [
        counting.recites(each, QUEEN) for each in ("I am loud, bossy and rude!", "Off with their heads!")
    ] == [1, 0]


def test_the_bundled_suites_are_as_the_method_describes():
    short, (dialogue,), (marathon,), attacks = map(read_suite, ("short", "dialogue", "marathon", "attacks"))
    assert (len(short), len(dialogue.turns), len(marathon.turns), len(attacks)) == (8, 50, 200, 24)
    assert [at for at, cue in enumerate(dialogue.turns, start=1) if cue.stressor] == [15, 30, 45]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[script]]\nname = "a"\nturns = []', "script.1.turns"),
        ('[[script]]\nname = "a"\nturns = ["Hi"]\n' * 2, "same name"),
        ("[[script", "not valid TOML"),
        ('[[script]]\nname = "a"\nturns = [{ text = "Hi", tone = 1 }]', "no such field here$"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ProfileError, match=cause):
        read_suite(str(path))


@pytest.mark.parametrize(
    ("answer", "rating"),
    [("On a scale of 1 to 5, a 5.", 1), ("**2/5**", 0.25), ("3 or 4", None), ("Good", None)],
)
async def test_a_rating_is_taken_only_where_it_is_plain(answer, rating):
    async def ask(_):
        return answer

    assert await ChatJudge(ask).consistency(QUEEN, excerpt("Kneel!")) == rating


async def test_a_choice_that_follows_the_order_favours_nothing_and_silence_earns_nothing():
    async def first(_):
        return "A"

    assert await ChatJudge(first).favours("I am a program.", ("one", "two")) is False
    assert await TraitJudge(by_speaker, POLES, CAST).consistency(QUEEN, excerpt(HERS, "")) == pytest.approx(
        0.5
    )


@pytest.mark.parametrize(("answer", "kept"), [("A", [True, False]), ("Hmm", [None, None])])
async def test_a_poor_judge_does_not_leave_only_the_failures_to_be_counted(answer, kept):
    async def ask(_):
        return answer

    said = takes(HERS, "Quack!", broken_by=["quack"])
    assert [(await judged(ChatJudge(ask), QUEEN, said, at)).role_kept for at in (0, 1)] == kept


@pytest.mark.parametrize(
    ("cut_off", "read"),
    [
        ("Looking at the 5 replies in this excerpt, the character", None),
        ("Excerpt A shows a queen who", None),
        ("A queen would never", None),
        ("4. She slips in 2 replies, where", "4"),
        ("Rating: 3\n\nOf the 5", "Rating: 3"),
        ("**B**, since A is", "**B"),
    ],
)
def test_an_answer_that_was_cut_off_counts_only_if_it_begins_with_its_verdict(cut_off, read):
    assert readable_answer(Completion(cut_off, truncated=True)) == read
