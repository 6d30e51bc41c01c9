"""Options that both commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pvni.presets import PRESETS, Preset
from pvni.types import PvniError
from pvni.user_files import read_persona

BARE_MODEL = "bare model"

Model = Annotated[str, Argument(help="A Hugging Face chat model's name, or its folder.")]
Personas = Annotated[list[Path] | None, Option("--persona", help="A file with a system prompt. Repeatable.")]
Traits = Annotated[list[Path] | None, Option("--traits", help="A TOML file of added traits. Repeatable.")]
PresetName = Annotated[
    str | None, Option("--preset", help=f"{', '.join(PRESETS)}. Default: standard on CUDA, else quick.")
]
JudgeName = Annotated[str, Option("--judge", help="An NLI model, logprob:MODEL or openai:MODEL.")]
Language = Annotated[str, Option(help="The language of the probes: en or zh.")]
Layer = Annotated[int | None, Option(help="The layer to read. Default: the one that separates best.")]
Seed = Annotated[int, Option(help="The same seed repeats a run.")]
Device = Annotated[str, Option(help="auto, cuda, mps or cpu.")]
CacheDir = Annotated[Path | None, Option(help="Where calibrations are kept. Default: the user cache folder.")]
Out = Annotated[Path | None, Option(help="A folder for the results and their pictures.")]
Json = Annotated[bool, Option("--json", help="Print only JSON.")]


def named_preset(name: str | None) -> Preset | None:
    """Look up a preset, if one was named."""
    if name is not None and name not in PRESETS:
        raise PvniError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return None if name is None else PRESETS[name]


def labels(paths: list[Path]) -> list[str]:
    """Name files by their stems, numbering any that would share a name."""
    stems = [path.stem for path in paths]
    return [stem if stems.count(stem) == 1 else f"{stem} ({at + 1})" for at, stem in enumerate(stems)]


def read_personas(paths: list[Path] | None) -> dict[str, str]:
    """Read persona files, in order, under their labels."""
    return dict(zip(labels(paths or []), map(read_persona, paths or []), strict=True))
