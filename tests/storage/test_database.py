import asyncio
import sqlite3
from contextlib import closing

import pytest

from bot.errors import GreenroomError
from bot.storage import migration
from bot.storage.database import open_database

ADD = "INSERT INTO disclosures VALUES ('server', ?, 0)"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd name #1?" / "greenroom.db"


def ask(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [row[0] for row in connection.execute(sql)]


async def create(path):
    async with open_database(path):
        pass


async def test_a_new_database_is_in_wal_mode_at_the_latest_version_in_a_private_folder(path):
    await asyncio.gather(create(path), create(path))
    assert ask(path, "PRAGMA journal_mode") == ["wal"]
    assert ask(path, "PRAGMA user_version") == [len(migration.scripts())]
    assert path.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("journal", ["wal", "delete"])
async def test_a_newer_database_is_refused_with_its_bytes_unchanged(path, journal):
    await create(path)
    ask(path, f"PRAGMA journal_mode = {journal}")
    ask(path, "PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(GreenroomError, match=r"from a newer Greenroom \(format 999"):
        await create(path)
    assert path.read_bytes() == before


async def test_a_failing_migration_leaves_nothing_and_a_mended_one_applies(path, monkeypatch):
    await create(path)
    known = migration.scripts()
    following = max(known) + 1
    monkeypatch.setattr(migration, "scripts", lambda: known | {following: "CREATE TABLE half (a); NONSENSE;"})
    with pytest.raises(GreenroomError, match="NONSENSE"):
        await create(path)
    assert ask(path, "PRAGMA user_version") == [max(known)]
    assert ask(path, "SELECT name FROM sqlite_schema WHERE name = 'half'") == []
    monkeypatch.setattr(migration, "scripts", lambda: known | {following: "CREATE TABLE half (a) -- Mended"})
    await create(path)
    assert ask(path, "PRAGMA user_version") == [following]


async def test_a_file_that_is_no_database_or_a_folder_that_is_a_file_is_named(tmp_path):
    (path := tmp_path / "greenroom.db").write_text("Not a database. " * 20)
    with pytest.raises(GreenroomError, match=r"greenroom\.db: file is not a database"):
        await create(path)
    with pytest.raises(GreenroomError, match="Cannot open the database"):
        await create(path / "greenroom.db")


async def test_a_cancelled_transaction_is_undone_and_never_seen_by_another_task(path):
    async with open_database(path) as database:
        written = asyncio.Event()

        async def write():
            async with database.transaction():
                async with database.transaction():
                    await database.run(ADD, "undone")
                written.set()
                await asyncio.Event().wait()

        writing = asyncio.create_task(write())
        await written.wait()
        others = asyncio.gather(database.run("SELECT * FROM disclosures"), database.run(ADD, "kept"))
        await asyncio.sleep(0)
        writing.cancel()
        assert await others == [[], []]
    assert ask(path, "SELECT member FROM disclosures") == ["kept"]


async def test_only_its_owner_can_read_a_new_database(tmp_path):
    tmp_path.chmod(0o755)
    async with open_database(tmp_path / "greenroom.db"):
        assert {file.stat().st_mode & 0o077 for file in tmp_path.glob("greenroom.db*")} == {0}
