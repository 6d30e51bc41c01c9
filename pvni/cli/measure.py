"""`pvni measure`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich import box
from rich.table import Table
from safetensors.numpy import save

from pvni.cli import options
from pvni.cli.output import as_json, plain_console
from pvni.judges.base import DEFAULT_JUDGE
from pvni.poles import Calibration
from pvni.presets import default_preset
from pvni.probes import load_probes
from pvni.progress import progress_bars
from pvni.user_files import write_files

if TYPE_CHECKING:
    from pvni.measurement import TraitScore

Results = dict[str, dict[str, "TraitScore"]]


def measure(
    model: options.Model,
    persona: options.Personas = None,
    traits: options.Traits = None,
    preset: options.PresetName = None,
    judge: options.JudgeName = DEFAULT_JUDGE,
    language: options.Language = "en",
    layer: options.Layer = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    cache_dir: options.CacheDir = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Score a model, or the personas that it plays, on the Big Five."""
    personas = options.read_personas(persona)
    probes = load_probes(language, traits or [])
    size = options.named_preset(preset)
    if out:
        write_files(out, {})

    # torch takes seconds to import, so --help and mistakes in the input are answered first.
    from pvni import measurement
    from pvni.backbone import Backbone
    from pvni.calibration import calibrate

    backbone = Backbone.load(model, device)
    size = size or default_preset(backbone.device.type)
    with progress_bars() as progress:
        calibration = calibrate(
            backbone,
            size,
            judge=judge,
            cache_dir=cache_dir,
            seed=seed,
            progress=progress,
            probes=probes,
            layer=layer,
        )
        results = {
            name: measurement.measure(backbone, calibration, prompt, seed=seed, progress=progress)
            for name, prompt in (personas or {options.BARE_MODEL: ""}).items()
        }
    report = as_json(
        {
            "model": model,
            "layer": calibration.layer,
            "preset": size.name,
            "judge": calibration.judge,
            "cosines": calibration.cosines(),
            "results": [
                {"persona": name, "traits": {trait: asdict(each) for trait, each in scores.items()}}
                for name, scores in results.items()
            ],
        }
    )
    if json:
        typer.echo(report)
    else:
        _print_tables(calibration, results)
    if out:
        _save(out, report, calibration, results)


def _print_tables(calibration: Calibration, results: Results) -> None:
    console = plain_console()
    console.print(f"{calibration.model}, layer {calibration.layer}, preset {calibration.preset.name}\n")
    for name, scores in results.items():
        table = Table(
            "Trait", "Score", "95% interval", "Poles", "Off axis", "Note", title=name, box=box.SIMPLE
        )
        for trait, each in scores.items():
            notes = ["unreliable"] * (not each.reliable) + [
                f"clipped from {each.coefficient:.2f}"
            ] * each.clipped
            table.add_row(
                trait,
                f"{each.score:.0f}",
                f"{each.low:.0f} to {each.high:.0f}",
                f"{each.low_pole:.0f} to {each.high_pole:.0f}",
                f"{each.off_axis:.1f}",
                ", ".join(notes),
            )
        console.print(table)
    cosines = Table("", *(name[:5] for name in calibration.traits), title="Trait cosines", box=box.SIMPLE)
    for name, row in calibration.cosines().items():
        cosines.add_row(name, *(f"{cosine:+z.2f}" for cosine in row.values()))
    console.print(cosines)
    for name, poles in calibration.traits.items():
        if poles.reason:
            console.print(f"{name.capitalize()} is unreliable. {poles.reason}")


def _save(out: Path, report: str, calibration: Calibration, results: Results) -> None:
    from pvni.measurement import embedding
    from pvni.plots import radar

    picture = radar(
        {name: {trait: each.score for trait, each in scores.items()} for name, scores in results.items()},
        title=Path(calibration.model).name,
        unreliable=[name for name, trait in calibration.traits.items() if not trait.reliable],
        bands={
            name: {trait: (each.low, each.high) for trait, each in scores.items()}
            for name, scores in results.items()
        },
    )
    embeddings = save(
        {name: embedding(calibration, scores) for name, scores in results.items()},
        metadata={"columns": ",".join(calibration.traits)},
    )
    write_files(
        out, {"measure.json": report.encode(), "radar.png": picture, "embeddings.safetensors": embeddings}
    )
