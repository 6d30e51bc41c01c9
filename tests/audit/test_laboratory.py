"""The real instrument on a tiny random model, in a thread and in a child process."""

import asyncio
import multiprocessing
import threading
import time
from types import SimpleNamespace

import pytest

from bot.audit import instrument as instrument_module
from bot.audit.laboratory import Laboratory
from bot.audit.readings import Setup
from bot.errors import GreenroomError
from bot.models.loading import open_models
from bot.settings import Settings
from pvni import BIG_FIVE, PvniError
from pvni.probes import ask
from tests.pvni.conftest import judge_folder, model_folder, tokenizer  # noqa: F401


@pytest.fixture(scope="module")
def settings(model_folder, judge_folder, tmp_path_factory):  # noqa: F811
    return Settings(
        _env_file=None,
        model=model_folder,
        appraiser="model",
        audit_preset="trial",
        audit_judge=judge_folder,
        cache_dir=tmp_path_factory.mktemp("cache"),
    )


def remote(name):
    return SimpleNamespace(engine=SimpleNamespace(model=SimpleNamespace(name=name)), embedded=None)


def read(instrument):
    return instrument.read_answers("en", [ask("Be brief.", "Who are you?")], "Reading")


@pytest.mark.parametrize(
    ("audit_model", "audit_mode", "expected"),
    [(None, None, "same"), ("chat", None, "same"), ("other", None, "observer"), ("other", "same", "same")],
)
def test_the_mode_follows_the_names_unless_it_is_set(audit_model, audit_mode, expected):
    settings = Settings(_env_file=None, audit_model=audit_model, audit_mode=audit_mode)
    laboratory = Laboratory(settings, remote("chat"))
    assert (laboratory.mode, laboratory.can_steer) == (expected, False)


async def test_all_its_work_is_done_on_one_thread():
    laboratory = Laboratory(Settings(_env_file=None), remote("chat"))

    def where():
        time.sleep(0.01)
        return threading.get_ident()

    (thread,) = set(await asyncio.gather(*(laboratory.run(where) for _ in range(4))))
    assert thread != threading.get_ident()


async def test_a_child_reads_as_the_shared_weights_do_and_then_exits(settings):
    async with open_models(settings) as models:
        laboratory = Laboratory(settings, models)
        async with laboratory.instrument() as instrument:
            beside_chat = await asyncio.to_thread(read, instrument)
            assert laboratory.can_steer
            assert not multiprocessing.active_children()
        with pytest.raises(PvniError):  # Leaving the block stops any work still under way.
            await asyncio.to_thread(read, instrument)

    async with Laboratory(settings, remote(settings.model)).instrument() as instrument:
        in_child = await asyncio.to_thread(read, instrument)
        assert len(multiprocessing.active_children()) == 1
    assert not multiprocessing.active_children()
    assert in_child.texts == beside_chat.texts
    assert [in_child.mean(name) for name in BIG_FIVE] == pytest.approx(
        [beside_chat.mean(name) for name in BIG_FIVE], abs=1e-3
    )


async def test_a_killed_child_is_reported(settings):
    async def kill_and_read():
        async with Laboratory(settings, remote(settings.model)).instrument() as instrument:
            (child,) = multiprocessing.active_children()
            child.kill()
            await asyncio.to_thread(child.join)
            await asyncio.to_thread(read, instrument)

    with pytest.raises(GreenroomError, match="stopped early"):
        await kill_and_read()


async def test_a_model_without_weights_says_what_to_set(settings, tmp_path):
    with pytest.raises(GreenroomError, match=r"no such folder.*GREENROOM_AUDIT_MODEL"):
        async with Laboratory(settings, remote(str(tmp_path / "closed"))).instrument():
            pass


def test_a_full_gpu_means_the_cpu_and_a_smaller_preset(settings, monkeypatch):
    monkeypatch.setattr(instrument_module, "choose_device", lambda _: "cuda")
    monkeypatch.setattr(instrument_module, "free_gpu_bytes", lambda: 1000)
    setup = Setup("paper", settings.audit_judge, settings.cache_dir, show_progress=False)
    scale = instrument_module.Instrument.load(settings.model, "auto", setup).scale("en")
    assert (scale.preset, scale.notes) == ("quick", [instrument_module.NO_GPU_ROOM])
