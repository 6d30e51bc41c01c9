"""The `greenroom` command with a detector that flags nothing, for tests that are about something else."""

import sys
from pathlib import Path


def skip_the_classifiers():
    from bot.models import loading
    from tests.stand_ins.detector import ScriptedDetector, by_rules
    from tests.stand_ins.embedder import WordEmbedder

    async def opened(*_):
        return ScriptedDetector()

    loading._open_own_detector = opened
    loading._open_trigger = by_rules
    loading.SharedEmbedder = WordEmbedder


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    from bot.cli.main import main

    skip_the_classifiers()
    main()
