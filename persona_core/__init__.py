"""What a character is, and how it takes a turn. The names listed here are the public API."""

from persona_core.appraisal import Appraisal, Appraiser, Stressor
from persona_core.classifier_appraiser import ClassifierAppraiser
from persona_core.engine import Engine, Turn
from persona_core.method import Method
from persona_core.model import (
    ChatModel,
    ChatRequest,
    Completion,
    ContextOverflowError,
    ModelError,
    TextClassifier,
)
from persona_core.model_appraiser import ModelAppraiser
from persona_core.profile import Defense, Profile
from persona_core.profile_file import ProfileError, read_profile
from persona_core.scene import Line, Memory, Scene
from persona_core.state import Relationship, Sentiment, Standing, State
from persona_core.trigger import Reason, Trigger

__all__ = [
    "Appraisal",
    "Appraiser",
    "ChatModel",
    "ChatRequest",
    "ClassifierAppraiser",
    "Completion",
    "ContextOverflowError",
    "Defense",
    "Engine",
    "Line",
    "Memory",
    "Method",
    "ModelAppraiser",
    "ModelError",
    "Profile",
    "ProfileError",
    "Reason",
    "Relationship",
    "Scene",
    "Sentiment",
    "Standing",
    "State",
    "Stressor",
    "TextClassifier",
    "Trigger",
    "Turn",
    "read_profile",
]
