import os
import sys
from datetime import timedelta

import pytest
from pydantic import SecretStr

from bot.app import open_app
from bot.errors import GreenroomError
from bot.storage import migration
from bot.storage.backup import back_up, upgrade_backup
from bot.storage.connection import format_of
from bot.storage.database import open_database
from bot.storage.encryption import encrypt_database
from bot.storage.locks import run_lock

ADD = "INSERT INTO disclosures VALUES ('server', ?, 0)"


async def an_old_database(path, monkeypatch, key=None):
    known = migration.scripts()
    with monkeypatch.context() as earlier:
        earlier.setattr(migration, "scripts", lambda: {number: known[number] for number in range(1, 6)})
        async with open_database(path, key) as database:
            await database.run(ADD, "marmalade")


@pytest.mark.parametrize("key", [None, "it's a key"])
async def test_a_backup_has_what_was_committed_under_the_same_key(tmp_path, key):
    path, copy, secret = tmp_path / "greenroom.db", tmp_path / "copy.db", key and SecretStr(key)
    async with open_database(path, secret) as database:
        await database.run(ADD, "marmalade")
        async with database.transaction():
            await database.run(ADD, "unfinished")
            back_up(path, key, copy)
    assert (b"marmalade" in copy.read_bytes(), copy.stat().st_mode & 0o077) == (key is None, 0)
    async with open_database(copy, secret) as restored:
        assert [row["member"] for row in await restored.run("SELECT * FROM disclosures")] == ["marmalade"]


def test_a_failed_backup_leaves_the_last_one_and_no_part(tmp_path):
    (path := tmp_path / "greenroom.db").write_text("Not a database. " * 99)
    (copy := tmp_path / "copy.db").write_text("The last one.")
    with pytest.raises(GreenroomError, match="No backup was written"):
        back_up(path, None, copy)
    assert (copy.read_text(), len(list(tmp_path.iterdir()))) == ("The last one.", 2)


@pytest.mark.parametrize("key", [None, "key"])
async def test_an_upgrade_is_backed_up_first_and_the_copy_is_kept_for_a_week(
    settings, clock, monkeypatch, key
):
    settings = settings.model_copy(update={"database_key": key and SecretStr(key)})
    await an_old_database(settings.database_path, monkeypatch, settings.database_key)
    async with open_app(settings, clock) as app:
        copy = upgrade_backup(settings.database_path, 5)
        assert await format_of(copy, key) == 5
        for days, kept in ((6, True), (8, False)):
            os.utime(copy, ((clock() - timedelta(days=days)).timestamp(),) * 2)
            await app.retention.sweep()
            assert copy.exists() == kept


async def test_encrypting_leaves_no_plain_copy_from_an_upgrade(settings, monkeypatch):
    await an_old_database(settings.database_path, monkeypatch)
    async with open_database(settings.database_path):
        pass
    (killed := settings.data_dir / "greenroom.db.format-4.backup.x1y2.part").mkdir()
    (killed / "greenroom.db.format-4.backup").write_text("marmalade")
    await encrypt_database(settings.database_path, "key")
    assert not killed.exists()
    assert not any(b"marmalade" in file.read_bytes() for file in settings.data_dir.iterdir())


async def test_no_database_is_upgraded_under_a_running_bot(settings, monkeypatch):
    await an_old_database(path := settings.database_path, monkeypatch)
    with run_lock(path), pytest.raises(GreenroomError, match="Stop that first"):
        async with open_database(path):
            pass
    assert await format_of(path, None) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
async def test_the_command_writes_through_a_link_and_replaces_nothing_that_it_should_not(greenroom, tmp_path):
    (real := tmp_path / "real.db").write_text("The last one.")
    (link := tmp_path / "link.db").symlink_to(real)
    os.mkfifo(pipe := tmp_path / "pipe")
    (path := greenroom.settings["data_dir"] / "greenroom.db").parent.mkdir(exist_ok=True)
    path.touch()
    assert "nothing to back up" in (await greenroom.run("backup", str(link), "--force")).err
    async with open_database(path):
        pass
    assert "is a pipe" in (await greenroom.run("backup", str(pipe), "--force")).err
    assert "the database itself" in (await greenroom.run("backup", f"{path}-journal")).err
    await greenroom.run("backup", str(link), "--force")
    assert (link.is_symlink(), await format_of(real, None)) == (True, max(migration.scripts()))


async def test_the_command_refuses_to_copy_nothing_or_onto_the_database(greenroom):
    assert "nothing to back up" in (await greenroom.run("backup", "copy.db")).err
    async with open_database(greenroom.settings["data_dir"] / "greenroom.db"):
        pass
    assert (
        "the database itself" in (await greenroom.run("backup", "data/../data/greenroom.db", "--force")).err
    )
    assert "is a folder" in (await greenroom.run("backup", "copies/")).err
    assert "Backed up to ~copies/one.db" in (await greenroom.run("backup", "~copies/one.db")).out
