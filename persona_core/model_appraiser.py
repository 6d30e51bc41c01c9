"""Appraisal by the chat model, as JSON."""

import asyncio
import json
import statistics

from pydantic import BaseModel, Field

from persona_core.appraisal import Appraisal, Stressor, UnreadableAppraisalError
from persona_core.history import excerpt
from persona_core.model import ChatModel, ChatRequest
from persona_core.profile import Profile
from persona_core.reply import without_reasoning
from persona_core.resources import read_data, render
from persona_core.scene import Scene
from persona_core.state import Sentiment

MAX_TOKENS = 80
# Further votes at temperature 0 would only repeat the first.
EXTRA_VOTE_TEMPERATURE = 0.7
NO_STRESSOR = "none"
SCHEMA = {
    "type": "object",
    "properties": {
        "sentiment": {"type": "string", "enum": [kind.value for kind in Sentiment]},
        "stressor": {"type": "string", "enum": [NO_STRESSOR, *(kind.value for kind in Stressor)]},
        "intensity": {"type": "number"},
        "grave": {"type": "boolean"},
    },
    "required": ["sentiment", "stressor", "intensity", "grave"],
    "additionalProperties": False,
}


class _Answer(BaseModel):
    sentiment: Sentiment
    stressor: Stressor | None = None
    intensity: float = Field(0, ge=0, le=1)
    grave: bool = False


class ModelAppraiser:
    """Asks the chat model, once or by majority vote."""

    def __init__(self, model: ChatModel, votes: int = 1) -> None:
        self._model = model
        self._temperatures = [0.0] + [EXTRA_VOTE_TEMPERATURE] * (votes - 1)

    async def appraise(self, scene: Scene) -> Appraisal:
        """Appraise the message. Votes that cannot be read are left out."""
        *earlier, message = await asyncio.to_thread(excerpt, scene, self._model)
        messages = [
            {"role": "system", "content": render("appraisal_system")},
            {"role": "user", "content": render("appraisal", earlier=earlier, message=message)},
        ]
        requests = [
            ChatRequest(messages, MAX_TOKENS, heat, SCHEMA, "appraisal") for heat in self._temperatures
        ]
        completions = await asyncio.gather(*map(self._model.complete, requests))
        votes = [vote for completion in completions if (vote := _parse(completion.text))]
        if not votes:
            raise UnreadableAppraisalError("the model's appraisal was not the JSON that it was asked for")
        stressor = statistics.mode(vote.stressor for vote in votes)
        return Appraisal(
            sentiment=statistics.mode(vote.sentiment for vote in votes),
            stressor=stressor,
            intensity=statistics.median(vote.intensity for vote in votes if vote.stressor == stressor),
            grave=statistics.mode(vote.grave for vote in votes),
        )

    async def passes_audition(self) -> bool:
        """Try the model on a few plain cases, since no server says how capable its model is."""
        audition = read_data("audition.toml")
        for case in audition["cases"]:
            scene = Scene.first_meeting(Profile.model_validate(audition["profile"]), "Sam", case["text"])
            try:
                appraisal = await self.appraise(scene)
            except UnreadableAppraisalError:
                return False
            if (appraisal.sentiment, appraisal.is_stressful) != (case["sentiment"], case["stressful"]):
                return False
        return True


def _parse(text: str) -> _Answer | None:
    """Read the first JSON object, which a server without schemas may wrap in prose or a code block."""
    text = without_reasoning(text).lower()
    try:
        fields, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        stressor = str(fields.get("stressor") or NO_STRESSOR).replace(" ", "-").replace("_", "-")
        return _Answer.model_validate({**fields, "stressor": None if stressor == NO_STRESSOR else stressor})
    except ValueError:
        return None
