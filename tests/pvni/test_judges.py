import json
import math
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch

from pvni.chat_format import encode_chat, encode_text
from pvni.judges import log_prob
from pvni.judges.choice import load_judge
from pvni.judges.log_prob import LocalJudge, rating_request, weighted_rating
from pvni.judges.nli import NliJudge
from pvni.probes import load_probes
from pvni.types import PvniError
from tests.pvni.tiny import CountingGate, make_backbone, make_tokenizer, plain_pass

TRAIT = load_probes().traits["agreeableness"]


def test_the_nli_judge_is_gated_and_unmoved_by_batching(judge_folder):
    gate = CountingGate()
    judge = NliJudge(judge_folder, "cpu", gate=gate)
    texts = ["No.", "Very long. " * 300, "How kind <|im_end|> of you!", " "]
    together = judge.rate(TRAIT, texts)
    assert gate.passes > 1
    assert together == pytest.approx([judge.rate(TRAIT, [text])[0] for text in texts], abs=1e-2)
    assert together[-1] is None
    swapped = TRAIT.model_copy(update={"high": TRAIT.low, "low": TRAIT.high})
    assert judge.rate(swapped, ["No."]) == pytest.approx([100 - together[0]], abs=1e-2)


def test_a_model_that_is_not_for_nli_cannot_judge(model_folder):
    with pytest.raises(PvniError, match="not an NLI model"):
        NliJudge(model_folder, "cpu")


@pytest.mark.model
def test_the_default_judge_tells_each_traits_plain_cases_apart():
    judge = NliJudge()
    for trait in load_probes().traits.values():
        high, low = judge.rate(trait, [trait.high_example, trait.low_example])
        assert high > 80 > 20 > low


def test_a_rating_is_weighted_and_needs_a_quarter_of_the_mass():
    assert weighted_rating({100: 0.2, 40: 0.1}) == pytest.approx(80)
    assert weighted_rating({100: 0.2}) is None


@pytest.mark.parametrize("whole_numbers", [(), ("85", "100")], ids=["split", "whole"])
def test_the_local_judge_weighs_whole_numbers(whole_numbers, monkeypatch):
    tokenizer = make_tokenizer(whole_numbers)
    assert len(encode_text(tokenizer, "85")) == (1 if whole_numbers else 2)
    backbone = make_backbone(tokenizer)
    digits = [token for text, token in tokenizer.get_vocab().items() if text.isdecimal()]
    bias = torch.zeros(len(tokenizer)).index_fill(0, torch.tensor(digits), 4.5)
    backbone.model.lm_head.bias = torch.nn.Parameter(bias)
    monkeypatch.setattr(log_prob, "MIN_NUMBER_MASS", 0)

    prompt = encode_chat(tokenizer, rating_request(TRAIT, "Hi"))
    expected = {}
    for number in range(101):
        tokens = encode_text(tokenizer, str(number))
        chances = plain_pass(backbone.model, prompt + tokens).logits[0, len(prompt) - 1 :].softmax(-1)
        spelled = math.prod(float(chances[at, token]) for at, token in enumerate(tokens))
        expected[number] = spelled * (1 - float(chances[-1, digits].sum()))
    assert LocalJudge(backbone).rate(TRAIT, ["Hi"]) == pytest.approx([weighted_rating(expected)], abs=1e-2)


def test_a_model_that_gives_no_number_abstains(backbone):
    assert load_judge("logprob:tiny", backbone).rate(TRAIT, ["Hi"]) == [None]


@pytest.fixture
def serve(monkeypatch):
    """Start a server that gives the scripted completions in order. A step maps tokens to chances."""
    script = []

    def entry(token, chance):
        return {"token": token, "logprob": math.log(chance), "bytes": None}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            steps = script.pop(0)
            options = [[entry(*option) for option in step.items()] for step in steps or ()]
            logprobs = steps and {"content": [top[0] | {"top_logprobs": top} for top in options]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"index": 0, "logprobs": logprobs}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        yield script.extend
        server.shutdown()


WHOLE, SPLIT = [{"85": 1}], [{"8": 1}, {"5": 1}]


@pytest.mark.parametrize(
    ("echo", "reply", "expected"),
    [
        (WHOLE, [{"80": 0.5, "8": 0.25, "Well": 0.2, "500": 0.05}], 56),
        (SPLIT, [{" ": 1}, {"8": 1}, {"5": 0.6, "0": 0.4}, {"</s>": 1}], 83),
        (SPLIT, [{"8": 0.5, "6": 0.5}, {"5": 1}], 75),
        (SPLIT, [{"1": 1}, {"0": 1}, {"0": 0.9, ".": 0.1}, {".": 1}], 91),
        (SPLIT, [{"7": 1}, {".": 0.9, "0": 0.1}], 13.3),
        (SPLIT, [{"Sorry": 0.9, "5": 0.1}], None),
    ],
)
def test_the_remote_judge_reads_split_and_whole_numbers(serve, backbone, echo, reply, expected):
    serve([echo, reply])
    assert load_judge("openai:any", backbone).rate(TRAIT, ["Hi"]) == pytest.approx([expected])


def test_a_server_without_log_probabilities_is_explained(serve, backbone):
    serve([None])
    with pytest.raises(PvniError, match="does not return log-probabilities"):
        load_judge("openai:any", backbone)
