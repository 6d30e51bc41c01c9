"""An evaluation, from the plan to its results."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from hashlib import sha256
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import bot.models
import persona_core
from bot.evaluation.judge import open_judge
from bot.evaluation.notebook import Notebook
from bot.evaluation.plan import Plan, Results
from bot.evaluation.player import Player
from bot.evaluation.reading import read_traits
from bot.evaluation.systems import PLAIN
from bot.evaluation.tally import TalliedModel
from bot.events import TERMINAL, wall_clock
from bot.memory.assembly import open_memory
from bot.models.loading import Models, open_models
from bot.settings import Settings
from bot.storage import open_storage
from persona_core.evaluation.consistency.judges import Judge
from persona_core.evaluation.consistency.judging import judged, tells_apart, wins
from persona_core.evaluation.consistency.metrics import summarise
from persona_core.evaluation.consistency.scripts import Script
from persona_core.evaluation.consistency.takes import Performance
from persona_core.evaluation.rates import Estimate, estimate
from pvni.types import Progress

NOTEBOOK = "notebook.jsonl"
RESUMED = f"What an earlier run had done under the same settings was kept. Delete {NOTEBOOK} to start afresh."
RIVALS = 12
SOURCE_SUFFIXES = {".py", ".jinja", ".toml"}
REPLY_SETTINGS = {
    "context_tokens",
    "appraiser",
    "appraisal_votes",
    "trigger",
    "base_url",
    "device",
    "moderation_url",
}


async def evaluate(plan: Plan, settings: Settings, progress: Progress) -> Results:
    """Check the judge, play, judge and sum up. Raise `GreenroomError` or `ModelError` on a failure."""
    notebook = await asyncio.to_thread(Notebook, plan.folder / NOTEBOOK)
    resumed = bool(notebook)
    async with open_judge(plan.judge, settings, notebook, plan.cast) as judge:
        check = await _check(judge, plan, progress)
        async with _player(plan, settings, notebook) as player:
            performances = await _play(player, plan, progress)
            notes = await read_traits(performances, plan, player, settings, progress) if plan.pvni else []
        await _judge(judge, plan, performances, progress)
        suites = {
            suite: {
                system: await _figures(judge, plan, performances, suite, system) for system in plan.systems
            }
            for suite in plan.suites
        }
    return Results(
        model=player.model.name,
        judge=plan.judge,
        seed=plan.seed,
        concurrency=max(take.concurrency for each in performances for take in each.takes),
        judge_check=check,
        suites=suites,
        notes=notes + _unrated(performances) + ([RESUMED] if resumed else []),
        performances=performances,
    )


async def _check(judge: Judge, plan: Plan, progress: Progress) -> Estimate | None:
    trials, tick = [], _ticker(progress, "Checking the judge", len(plan.characters))
    for profile in plan.characters.values():
        others = [each for each in plan.cast if each.id != profile.id and each.language == profile.language]
        trials.append(
            await tells_apart(judge, profile, [each for each in others if each.style.examples][:RIVALS])
        )
        tick()
    return estimate(trials, share=True)  # One character's trials share their lines, so they are a block.


@asynccontextmanager
async def _player(plan: Plan, settings: Settings, notebook: Notebook) -> AsyncIterator[Player]:
    with TemporaryDirectory(prefix="greenroom-eval-") as scratch:
        async with (
            open_storage(Path(scratch) / "scratch.db") as storage,
            open_models(settings, wrap=TalliedModel) as models,
            open_memory(storage, models, chat=False) as memory,
        ):
            model = cast("TalliedModel", models.engine.model)
            conditions = await asyncio.to_thread(_conditions, models, settings)
            yield Player(
                storage, models, model, memory, notebook, conditions, plan.seed, settings.model_concurrency
            )


def _conditions(models: Models, settings: Settings) -> object:
    """Name what the replies depend on, with the engine's files, so that an edit is measured afresh."""
    source = sha256()
    for package in (persona_core, bot.models):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            source.update(path.read_bytes() if path.suffix in SOURCE_SUFFIXES else b"")
    given = settings.model_dump(mode="json", include=REPLY_SETTINGS)
    return [models.engine.model.name, models.engine.reply_tokens, given, source.hexdigest()]


async def _play(player: Player, plan: Plan, progress: Progress) -> list[Performance]:
    put = player.storage.characters.put
    characters = {name: await put(TERMINAL, each, wall_clock()) for name, each in plan.characters.items()}
    scripts = [(suite, script) for suite, some in plan.suites.items() for script in some]
    parts = list(product(plan.systems, characters, scripts))
    tick = _ticker(progress, "Playing", sum(len(script.turns) for _, _, (_, script) in parts))
    slots = asyncio.Semaphore(player.concurrency)

    async def perform(system: str, name: str, suite: str, script: Script) -> Performance:
        async with slots:
            takes = await player.play(system, characters[name], script, tick)
        return Performance(suite=suite, script=script.name, system=system, character=name, takes=takes)

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(perform(system, name, *script)) for system, name, script in parts]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


async def _judge(judge: Judge, plan: Plan, performances: Sequence[Performance], progress: Progress) -> None:
    tick = _ticker(progress, "Judging", sum(len(each.takes) for each in performances))
    for each in performances:
        for at in range(len(each.takes)):
            each.takes[at] = await judged(judge, plan.characters[each.character], each.takes, at)
            tick()


async def _figures(
    judge: Judge, plan: Plan, performances: Sequence[Performance], suite: str, system: str
) -> dict[str, Estimate]:
    own, plain = (
        [each for each in performances if (each.suite, each.system) == (suite, name)]
        for name in (system, PLAIN)
    )
    won = []
    for ours, theirs in zip(own, plain, strict=True) if plain and system != PLAIN else ():
        won += await wins(judge, plan.characters[ours.character], ours.takes, theirs.takes)
    return await asyncio.to_thread(summarise, own, plan.characters, won)


def _unrated(performances: Sequence[Performance]) -> list[str]:
    unrated = Counter(
        each.character
        for each in performances
        for take in each.takes
        if take.consistency is None and take.role_kept is None
    )
    return [
        f"The judge gave no rating for {turns} turns of {character}. Either its answers could not be read, "
        "or it cannot tell this character's example lines from its opposite's."
        for character, turns in unrated.items()
    ]


def _ticker(progress: Progress, stage: str, total: int) -> Callable[[], None]:
    done = count(1)
    progress(stage, 0, total)
    return lambda: progress(stage, next(done), total)
