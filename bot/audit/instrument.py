"""The audit's work on a model. Every call blocks, so it runs in a thread or in a child process."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

from bot.audit.readings import Poles, Reading, Scale, Setup
from pvni import PRESETS
from pvni.backbone import Backbone
from pvni.calibration import Calibration, calibrate
from pvni.judges.choice import load_judge
from pvni.loading import choose_device, free_gpu_bytes, model_bytes
from pvni.presets import default_preset
from pvni.progress import progress_bars
from pvni.reading import read_answers, read_transcript
from pvni.steering import Steering
from pvni.types import Message, Progress, no_progress

# Beside the weights, a batch's key-value cache and the judge need room.
GPU_HEADROOM = 1.5
NO_GPU_ROOM = (
    "The GPU had no room for a second copy of the model, so this audit ran on the CPU, with fewer probes."
)


class Instrument:
    """A backbone with its calibrations, one for each language."""

    def __init__(self, backbone: Backbone, setup: Setup, notes: Sequence[str] = ()) -> None:
        self._backbone = backbone
        self._setup = setup
        self._notes = list(notes)
        self._preset = PRESETS[setup.preset] if setup.preset else default_preset(backbone.device.type)
        self._calibrations: dict[str, Calibration] = {}

    @classmethod
    def load(cls, name: str, device: str, setup: Setup) -> "Instrument":
        """Load a backbone of its own, on the CPU if a model server has filled the GPU."""
        device = choose_device(device)
        if device.startswith("cuda") and free_gpu_bytes() < GPU_HEADROOM * model_bytes(name):
            smaller = replace(setup, preset="trial" if setup.preset == "trial" else "quick")
            return cls(Backbone.load(name, "cpu"), smaller, [NO_GPU_ROOM])
        return cls(Backbone.load(name, device), setup)

    def scale(self, language: str) -> Scale:
        """Calibrate, unless that is cached."""
        calibration = self._calibration(language)
        return Scale(
            key=calibration.key,
            model=calibration.model,
            layer=calibration.layer,
            preset=self._preset.name,
            questions=calibration.probes.questions,
            questions_per_look=self._preset.reading_answers,
            traits={
                name: Poles(low=trait.low_pole, high=trait.high_pole, unreliable_because=trait.reason)
                for name, trait in calibration.traits.items()
            },
            notes=self._notes,
        )

    def read_answers(
        self,
        language: str,
        conversations: Sequence[Sequence[Message]],
        label: str,
        seed: int = 0,
        strengths: Mapping[str, float] | None = None,
    ) -> Reading:
        """Sample an answer to each conversation, steered if there are strengths, and read it."""
        calibration, backbone = self._calibration(language), self._backbone
        if strengths:
            backbone = backbone.steered(Steering.towards(calibration, strengths))
        with self._progress(label) as progress:
            return Reading(
                **asdict(read_answers(backbone, calibration, conversations, seed=seed, progress=progress))
            )

    def read_transcript(self, language: str, replies: Sequence[str], label: str) -> Reading:
        """Read replies that exist already."""
        calibration = self._calibration(language)
        with self._progress(label) as progress:
            return Reading(**asdict(read_transcript(self._backbone, calibration, replies, progress=progress)))

    def judge(self, language: str, trait: str, groups: Sequence[Sequence[str]]) -> list[list[float | None]]:
        """Rate groups of texts with the judge, which knows nothing of the backbone's directions."""
        judge = load_judge(self._setup.judge, self._backbone)
        ratings = [judge.rate(self._calibration(language).probes.traits[trait], texts) for texts in groups]
        del judge
        gc.collect()  # The judge's weights sit in reference cycles.
        return ratings

    def direction(self, language: str, strengths: Mapping[str, float]) -> list[float]:
        """Give the vector that steers by these strengths."""
        return [float(value) for value in Steering.towards(self._calibration(language), strengths).vector]

    def _calibration(self, language: str) -> Calibration:
        if language not in self._calibrations:
            with self._progress() as progress:
                self._calibrations[language] = calibrate(
                    self._backbone,
                    self._preset,
                    language=language,
                    judge=self._setup.judge,
                    cache_dir=self._setup.cache_dir,
                    progress=progress,
                )
        return self._calibrations[language]

    @contextmanager
    def _progress(self, label: str | None = None) -> Iterator[Progress]:
        if not self._setup.show_progress:
            yield no_progress
            return
        with progress_bars() as report:
            yield lambda stage, done, total: report(label or stage, done, total)
