"""Look at what is stored, as someone with the files would."""

import subprocess
import sys
from contextlib import asynccontextmanager

# In a child, since closing a file drops this process's locks on it.
READ = "import sys; [sys.stdout.buffer.write(open(name, 'rb').read()) for name in sys.argv[1:]]"


def on_disk(settings):
    """Give the bytes of every file in the data folder, the WAL among them."""
    files = [file for file in settings.data_dir.rglob("*") if file.is_file()]
    return subprocess.run([sys.executable, "-IS", "-c", READ, *files], capture_output=True, check=True).stdout


def database_of(app):
    return app.storage.messages._database


@asynccontextmanager
async def held_still(app):
    """Give the bot's connection, with nothing running on it."""
    database = database_of(app)
    async with database._lock:
        # The lock only keeps new statements out. Those in the queue end before this one does.
        await database._connection.execute_fetchall("SELECT 1")
        yield database._connection


async def rows(app):
    """Give every row of every table, but for the full-text index's inner ones."""
    database = database_of(app)
    tables = await database.run(
        "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'"
    )
    return {name: [dict(row) for row in await database.run(f"SELECT * FROM {name}")] for (name,) in tables}


async def texts(app):
    return [row["text"] for row in (await rows(app))["messages"]]


async def tables_naming(app, value):
    return {
        table for table, found in (await rows(app)).items() if any(value in row.values() for row in found)
    }
