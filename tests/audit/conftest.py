import pytest

from bot.app import open_app
from bot.settings import Settings
from tests.audit.rig import KIND, Clock, Rig


@pytest.fixture
async def rig(tmp_path):
    settings = Settings(_env_file=None, data_dir=tmp_path, cache_dir=tmp_path / "cache")
    async with open_app(settings, Clock()) as app:
        rig = Rig(app)
        await rig.host()
        yield rig


@pytest.fixture
async def drifted(rig):
    await rig.talk([KIND] * 12)
    return await rig.audit()
