"""Turn a judge's name into a judge."""

from pvni.backbone import Backbone
from pvni.judges.base import Judge
from pvni.judges.log_prob import LocalJudge
from pvni.judges.nli import NliJudge
from pvni.judges.remote import RemoteJudge
from pvni.loading import load_chat_model


def load_judge(judge: str | Judge, backbone: Backbone) -> Judge:
    """Load `openai:MODEL`, `logprob:MODEL` or an NLI model, to run beside the backbone."""
    if not isinstance(judge, str):
        return judge
    kind, _, model = judge.partition(":")
    device = str(backbone.device)
    if kind == "openai":
        return RemoteJudge(model)
    if kind == "logprob":
        shared = model == backbone.name
        weights = (backbone.model, backbone.tokenizer) if shared else load_chat_model(model, device)
        return LocalJudge(Backbone(*weights, model, gate=backbone.gate))
    return NliJudge(judge, device, gate=backbone.gate)
