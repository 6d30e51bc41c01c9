from datetime import timedelta
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persona_core import Relationship, Sentiment, Standing, State
from tests.persona_core.scripted import character

FRESH = Standing(State(0, 80), Relationship())


@pytest.mark.parametrize(
    ("sentiment", "expected"),
    [("positive", ("cheerful", 90, 55)), ("negative", ("low", 65, 47)), ("neutral", ("neutral", 78, 50))],
)
def test_one_message_moves_the_three_variables(sentiment, expected):
    after = FRESH.after(Sentiment(sentiment))
    assert (after.state.mood_name, after.state.energy, after.relationship.intimacy) == expected


@pytest.mark.parametrize("sentiment", [Sentiment.NEUTRAL, Sentiment.NEGATIVE])
def test_one_member_cannot_exhaust_a_character(sentiment):
    assert not reduce(Standing.after, [sentiment] * 50, FRESH).state.is_drained


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.sampled_from(Sentiment), max_size=60))
def test_the_state_stays_in_bounds(sentiments):
    end = reduce(Standing.after, sentiments, FRESH)
    assert -2 <= end.state.mood <= 2
    assert 0 <= end.state.energy <= 100
    assert 0 <= end.relationship.intimacy <= 100
    assert len(end.relationship.changes) <= 5


def test_time_brings_rest_and_a_clock_set_back_does_nothing():
    spent = State(-2, 0)
    assert spent.recovered(character(), timedelta(minutes=30)) == State(-1, 40)
    assert spent.recovered(character(), timedelta(hours=-1)) == spent


def test_a_named_relation_starts_at_its_prior():
    assert Relationship.before_meeting(character(), "alice").intimacy == 25
    assert Relationship.before_meeting(character(), "Ann").intimacy == 50
