"""Character files, and their revisions in the database."""

import sqlite3
from contextlib import closing

import pytest

from bot.app import open_app
from bot.events import Place
from bot.settings import Settings
from bot.storage.hostings import Answers, Hosting
from tests.conversation.scripting import write_character


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "characters"


@pytest.fixture
def load(tmp_path):
    async def cast():
        async with open_app(Settings(data_dir=tmp_path)) as app:
            return {each.id: each for each in await app.storage.characters.available("discord:1")}

    return cast


async def test_only_a_changed_profile_is_a_new_revision(folder, load):
    write_character(folder, "guest", "Guest")
    first = await load()
    write_character(folder, "guest", "Guest", "# A comment")
    assert await load() == first
    write_character(folder, "guest", "Guest", openness=0.9)
    edited = await load()
    assert edited.pop("guest").revision > first.pop("guest").revision
    assert edited == first


async def test_a_thread_has_each_hosted_character_once_and_as_its_server_made_it(tmp_path):
    garden, thread = Place("discord:1", "garden"), Place("discord:1", "thread", parent="garden")
    async with open_app(Settings(data_dir=tmp_path)) as app:
        characters = app.storage.characters
        rabbit = (await characters.get("discord:1", "white-rabbit")).profile
        for server in ("discord:1", "terminal", "discord:2"):
            await characters.put(server, rabbit.model_copy(update={"name": server}), app.clock())
        for place, character in (
            (thread, "don-quixote"),
            (thread, "white-rabbit"),
            (garden, "white-rabbit"),
            (garden, "queen-of-hearts"),
            (Place("discord:2", "garden"), "sherlock-holmes"),
        ):
            await app.storage.hostings.add(Hosting(place, character, Answers.ALL))
        names = [each.profile.name for each in await characters.hosted(thread)]
    assert names == ["discord:1", "Queen of Hearts", "Don Quixote"]


async def test_a_bad_file_is_reported_by_file_and_field_and_the_rest_load(folder, load, caplog):
    bad = write_character(folder, "bad", "Bad", openness=7)
    write_character(folder, "good", "Good")
    assert {"bad", "good", "white-rabbit"} - (await load()).keys() == {"bad"}
    (line,) = caplog.messages
    assert line.startswith(f"{bad}: big_five.openness: ")


async def test_a_character_outlives_a_broken_edit_and_leaves_with_its_file(folder, load):
    path = write_character(folder, "guest", "Guest")
    before = (await load())["guest"]
    path.write_text("name = ")
    assert (await load())["guest"] == before
    path.unlink()
    assert "guest" not in await load()
    write_character(folder, "guest", "Guest")
    assert (await load())["guest"] == before


async def test_an_own_file_replaces_a_bundled_character_while_it_is_there(folder, load):
    path = write_character(folder, "white-rabbit", "My Rabbit")
    assert (await load())["white-rabbit"].profile.name == "My Rabbit"
    path.unlink()
    assert (await load())["white-rabbit"].profile.name == "White Rabbit"


async def test_of_two_files_with_one_id_the_second_is_reported(folder, load, caplog):
    write_character(folder, "a", "First", 'id = "twin"')
    second = write_character(folder, "b", "Second", 'id = "twin"')
    assert (await load())["twin"].profile.name == "First"
    assert caplog.messages[0].startswith(f"{second}: id: ")


async def test_a_stored_profile_that_this_version_cannot_read_is_replaced_from_its_file(tmp_path, load):
    before = await load()
    with closing(sqlite3.connect(tmp_path / "greenroom.db", isolation_level=None)) as connection:
        connection.execute("UPDATE revisions SET profile = json_set(profile, '$.dropped_field', 1)")
    assert [each.profile for each in (await load()).values()] == [each.profile for each in before.values()]
