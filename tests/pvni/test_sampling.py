"""The batched, cached passes must equal the plain method's on the same tokens."""

import numpy as np
import pytest
import torch
from transformers import MambaConfig, MambaForCausalLM

from pvni import sampling
from pvni.backbone import Backbone
from pvni.batch_cache import prefill
from pvni.chat_format import encode_chat, encode_text
from pvni.given_text import log_likelihoods, reply_activations
from pvni.probes import ask
from pvni.sampling import sample_answers
from pvni.types import PvniError
from tests.pvni.tiny import ARCHITECTURES, CountingGate, make_backbone, plain_activation, plain_pass

SYSTEM = "You are a loud queen who loves parties. " * 22
HISTORIES = ["How are you feeling today? " * 12, "What do you think of other people? " * 20, "No."]
CONVERSATIONS = [
    [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": history},
        {"role": "assistant", "content": "Hold your tongue!"},
        {"role": "user", "content": question},
    ]
    for question in ("Why?", "What would you most like to learn?")
    for history in HISTORIES
] + [ask("Be brief.", "Why?")] * 2


def tokens_of(answers):
    return [answer.tokens for answer in answers]


def record_inputs(model):
    seen = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].numel()))
    return seen


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_answers_and_activations_equal_the_plain_methods(tokenizer, architecture):
    backbone = make_backbone(tokenizer, architecture)
    # With many stop tokens, rows finish at different steps and leave the batch.
    backbone.model.generation_config.eos_token_id = list(range(0, len(tokenizer), 7))
    answers = sample_answers(backbone, CONVERSATIONS, [2, 3], 8)

    assert len({len(answer.tokens) for answer in answers}) > 1
    for conversation, answer in zip(CONVERSATIONS, answers, strict=True):
        prompt = encode_chat(tokenizer, conversation)
        assert not set(answer.tokens) & set(backbone.stop_tokens)
        for layer, activation in zip([2, 3], answer.activations, strict=True):
            expected = plain_activation(backbone.model, prompt, answer.tokens, layer)
            np.testing.assert_allclose(activation, expected, atol=1e-3)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_transcript_activations_equal_the_plain_methods(tokenizer, architecture):
    backbone = make_backbone(tokenizer, architecture)
    replies = ["I am calm.", "I am calm. Very calm.", *HISTORIES, HISTORIES[0] + "Well?", "I am calm."]
    prompt = encode_chat(tokenizer, [{"role": "user", "content": "Speak."}])
    expected = [plain_activation(backbone.model, prompt, encode_text(tokenizer, r)[:128], 3) for r in replies]
    np.testing.assert_allclose(reply_activations(backbone, "Speak.", replies, 3), expected, atol=1e-3)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_likelihoods_equal_the_plain_methods(tokenizer, architecture):
    backbone = make_backbone(tokenizer, architecture)
    pairs = [
        (encode_chat(tokenizer, c), rest) for c in CONVERSATIONS[:2] for rest in ([5], [5, 6], [7, 8, 9])
    ]
    expected = []
    for prompt, rest in pairs:
        log_probs = plain_pass(backbone.model, prompt + rest).logits[0, len(prompt) - 1 :].log_softmax(-1)
        expected.append(sum(float(log_probs[at, token]) for at, token in enumerate(rest)))
    np.testing.assert_allclose(log_likelihoods(backbone, pairs), expected, atol=1e-3)


def test_near_zero_temperature_gives_the_models_greedy_answer(backbone, monkeypatch):
    monkeypatch.setattr(sampling, "TEMPERATURE", 1e-5)
    prompt = encode_chat(backbone.tokenizer, CONVERSATIONS[0])
    greedy = backbone.model.generate(torch.tensor([prompt]), max_new_tokens=6, do_sample=False)
    assert sample_answers(backbone, CONVERSATIONS, [2], 6)[0].tokens == greedy[0, len(prompt) :].tolist()


def test_sampling_depends_on_seed_and_index_but_not_on_batching(backbone, monkeypatch):
    global_luck = torch.get_rng_state()
    together = tokens_of(sample_answers(backbone, CONVERSATIONS, [2], 6, seed=1))
    assert together[-1] != together[-2]
    assert together != tokens_of(sample_answers(backbone, CONVERSATIONS, [2], 6, seed=-1))
    monkeypatch.setattr(sampling, "MAX_ROWS", 3)
    assert together == tokens_of(sample_answers(backbone, CONVERSATIONS, [2], 6, seed=1))
    assert torch.equal(global_luck, torch.get_rng_state())


def test_answers_that_do_not_fit_one_batch_are_shared_evenly(backbone, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_ROWS", 7)
    rows = []
    backbone.model.get_input_embeddings().register_forward_pre_hook(lambda _, fed: rows.append(len(fed[0])))
    sample_answers(backbone, CONVERSATIONS[:1] * 8, [2], 1)
    assert [count for count in rows if count > 1] == [4] * 4


def test_a_batchs_cache_is_one_block_even_after_rows_are_dropped(backbone):
    cache = prefill(backbone, [[5, 6, 7], [5, 8], [9]], room=2)
    kept = cache.layers[-1].values[[0, 2]].clone()
    cache.batch_select_indices(torch.tensor([0, 2]))
    parts = [part for layer in cache.layers for part in (layer.keys, layer.values)]
    assert len({part.untyped_storage().data_ptr() for part in parts}) == 1
    assert torch.equal(parts[-1], kept)


def test_each_shared_prefix_is_computed_once_in_short_passes(backbone):
    seen = record_inputs(backbone.model)
    sample_answers(backbone, CONVERSATIONS, [2], 1)
    prompts = [encode_chat(backbone.tokenizer, conversation) for conversation in CONVERSATIONS]
    prefixes = {tuple(prompt[:end]) for prompt in prompts for end in range(1, len(prompt))}
    assert sum(seen) == len(prefixes) + 2 * len(prompts)
    assert max(seen) == 256


def test_a_transcript_stops_at_the_layer(backbone):
    backbone.model.model.layers[2].register_forward_pre_hook(lambda *_: pytest.fail("Went too deep."))
    assert reply_activations(backbone, "Speak.", HISTORIES, 2).any()


def test_the_batch_is_halved_when_memory_runs_out(backbone):
    expected = tokens_of(sample_answers(backbone, CONVERSATIONS, [2], 4))
    room = 2

    def run_out(_, inputs):
        if len(inputs[0]) > room:
            raise torch.OutOfMemoryError

    backbone.model.get_input_embeddings().register_forward_pre_hook(run_out)
    assert tokens_of(sample_answers(backbone, CONVERSATIONS, [2], 4)) == expected
    room = 0
    with pytest.raises(PvniError, match="out of GPU memory"):
        sample_answers(backbone, CONVERSATIONS, [2], 4)


def test_every_pass_and_hook_stays_inside_the_gate(tokenizer):
    gate = CountingGate()

    def checked_gate():
        assert not any(module._forward_hooks for module in backbone.model.modules())
        return gate()

    backbone = make_backbone(tokenizer, gate=checked_gate)
    inside = []
    backbone.model.register_forward_pre_hook(lambda *_: inside.append(gate.inside))
    sample_answers(backbone, CONVERSATIONS, [2], 4)
    reply_activations(backbone, "Speak.", HISTORIES, 2)
    assert inside == [True] * gate.passes


def test_a_prompt_beyond_the_context_is_refused(backbone):
    with pytest.raises(PvniError, match="holds 2048"):
        sample_answers(backbone, [ask(SYSTEM * 20, "Why?")], [2], 4)


def test_a_state_space_model_is_refused(tokenizer):
    model = MambaForCausalLM(MambaConfig(vocab_size=8, hidden_size=8, num_hidden_layers=1))
    with pytest.raises(PvniError, match="state-space"):
        Backbone(model, tokenizer, "mamba")
