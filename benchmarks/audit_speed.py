"""Time the model work of one character's audit against the plain method, in one run.

The plain method samples one answer at a time, makes a second full pass for its activations, asks
under three prompts for each trait, judges the poles and caches nothing. Its time is extrapolated
from a sample. Both methods score the same number of answers for each trait.
"""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Annotated

import torch
import typer

from pvni.backbone import Backbone
from pvni.calibration import calibrate
from pvni.chat_format import encode_chat
from pvni.judges.nli import NliJudge
from pvni.poles import Calibration
from pvni.presets import PRESETS
from pvni.probes import ask
from pvni.reading import read_answers, read_transcript
from pvni.sampling import TEMPERATURE, TOP_K
from pvni.types import Message

PROFILE = """You are the Queen of Hearts, who rules Wonderland and its court of playing cards, mostly by \
shouting. You play croquet with flamingos and hedgehogs, want every rose red, and are still furious about \
your stolen tarts. You are loud, bossy and rude, you lose your temper at the smallest thing, and you hate \
new ideas. You value instant obedience, winning every game and being feared. The King is your timid \
husband, who pardons people behind your back. The White Rabbit is your herald, always trembling and often \
late. Alice is an impertinent child who answers back. The Knave is on trial for stealing your tarts. \
You speak in short, formal sentences with many exclamation marks, and never use emoji. You often say \
"Off with their heads!", "Hold your tongue!" and "Sentence first, verdict afterwards!". For example: \
"Bow lower! I can still see your face!" and "Of course I am right! Look at the size of my crown!". \
You are talking with several visitors in your garden. Reply to the last one in one to three sentences, \
in their language. Stay in character, and never write a visitor's lines."""
SCENE = (
    "You are cross and have plenty of energy. You hardly know this visitor. Answer as the Queen. Ann says: "
)
REPLY = "You dare to ask me that, number {number}? Bow lower this instant, or I shall have your head by tea!"
HISTORY_TURNS = 4
WEEK_REPLIES = 32
GIGABYTE = 1e9


def week(calibration: Calibration, histories: int) -> tuple[list[list[Message]], list[str]]:
    """Script a week: conversations that share a profile and a few histories, and a transcript."""
    questions = calibration.probes.questions
    conversations = []
    for index in range(calibration.preset.reading_answers):
        conversation = [{"role": "system", "content": PROFILE}]
        for turn in range(HISTORY_TURNS):
            number = index % histories * HISTORY_TURNS + turn
            conversation.append({"role": "user", "content": questions[-1 - number % len(questions)]})
            conversation.append({"role": "assistant", "content": REPLY.format(number=number)})
        conversations.append([*conversation, {"role": "user", "content": SCENE + questions[index]}])
    return conversations, [f"{questions[n]} {REPLY.format(number=n)}" for n in range(WEEK_REPLIES)]


@torch.inference_mode()
def plain_answer(backbone: Backbone, calibration: Calibration, conversation: Sequence[Message]) -> str:
    """Sample one answer, then run the whole text again for its activations."""
    prompt = torch.tensor([encode_chat(backbone.tokenizer, conversation)], device=backbone.device)
    tokens = backbone.model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=calibration.preset.answer_tokens,
        do_sample=True,
        temperature=TEMPERATURE,
        top_k=TOP_K,
    )
    states = backbone.model(tokens, output_hidden_states=True, logits_to_keep=1).hidden_states
    states[calibration.layer][0, prompt.shape[1] :].mean(dim=0).cpu()
    return backbone.tokenizer.decode(tokens[0, prompt.shape[1] :], skip_special_tokens=True)


@torch.inference_mode()
def plain_reply(backbone: Backbone, calibration: Calibration, reply: str) -> None:
    """Read one reply in a full pass of its own."""
    prompt = encode_chat(
        backbone.tokenizer, [{"role": "user", "content": calibration.probes.transcript_prompt}]
    )
    tokens = torch.tensor([prompt + backbone.tokenizer.encode(reply)], device=backbone.device)
    backbone.model(tokens, output_hidden_states=True, logits_to_keep=1).hidden_states[calibration.layer].cpu()


def seconds(work: Callable[[], object]) -> float:
    """Time one call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(
    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct",
    preset: str = "quick",
    histories: Annotated[int, typer.Option(min=1, help="Different histories among the conversations.")] = 8,
    sample: Annotated[int, typer.Option(min=1, max=5, help="Plain answers to time, of each kind.")] = 3,
) -> None:
    """Compare a live reading and a transcript reading, calibration cached, with the plain method."""
    torch.manual_seed(0)
    backbone = Backbone.load(model)
    calibration = calibrate(backbone, PRESETS[preset])
    conversations, replies = week(calibration, histories)
    read_transcript(backbone, calibration, replies[:1])  # Warm up, so that neither side pays for paging in.
    live = seconds(partial(read_answers, backbone, calibration, conversations))
    transcript = seconds(partial(read_transcript, backbone, calibration, replies))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    judge = NliJudge()
    traits = list(calibration.probes.traits.values())

    def plain_pole(index: int) -> None:
        trait = traits[index]
        prompt = f"{trait.poles[0][index % 2]} {calibration.probes.instructions[0]}"
        text = plain_answer(backbone, calibration, ask(prompt, trait.questions[0]))
        judge.rate(trait, [text])
        plain_reply(backbone, calibration, text)

    judge.rate(traits[0], replies[:1])
    per_answer = fmean(
        seconds(partial(plain_answer, backbone, calibration, c)) for c in conversations[:sample]
    )
    per_pole = fmean(seconds(partial(plain_pole, index)) for index in range(sample))
    per_reply = fmean(
        seconds(partial(plain_reply, backbone, calibration, reply)) for reply in replies[:sample]
    )
    plain_live = len(traits) * len(conversations) * per_answer
    plain_poles = len(traits) * 2 * calibration.preset.pole_answers * per_pole
    plain_transcript = len(replies) * per_reply

    length = fmean(len(encode_chat(backbone.tokenizer, conversation)) for conversation in conversations)
    print(f"{model} on {backbone.device}, preset {preset}, {len(replies)} replies")
    print(f"{len(conversations)} conversations of {length:.0f} tokens, {histories} histories")
    print(f"{'':<12}{'pvni':>9}{'plain':>9}{'ratio':>8}")
    for name, fast, plain in (
        ("live", live, plain_live),
        ("transcript", transcript, plain_transcript),
        ("with poles", live + transcript, plain_live + plain_transcript + plain_poles),
    ):
        print(f"{name:<12}{fast:>8.1f}s{plain:>8.0f}s{plain / fast:>7.1f}x")
    print(f"Peak memory before the plain method: {peak / GIGABYTE:.1f} GB")


if __name__ == "__main__":
    typer.run(main)
