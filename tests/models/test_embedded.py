import asyncio
import threading
from dataclasses import replace

import pytest
import torch

from bot.errors import GreenroomError
from bot.models.embedded import MAX_QUEUED_REQUESTS, EmbeddedModel
from bot.models.prefix_cache import PrefixCache
from persona_core import ChatRequest, ContextOverflowError, Engine, Line, ModelError
from pvni.chat_format import encode_chat
from pvni.types import PvniError
from tests.persona_core.scripted import FixedAppraiser, scene
from tests.pvni.tiny import ARCHITECTURES, CHATML, make_backbone, make_tokenizer

PLAIN = [{"role": "user", "content": "Hello"}]
STRICT = (
    "{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}"
    "{{ raise_exception('Roles must alternate') }}{% endif %}{% endfor %}" + CHATML
)


@pytest.fixture(scope="module")
def tokenizer():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield make_tokenizer()
    torch.set_num_threads(threads)


def asking(text, tokens=8):
    messages = [{"role": "system", "content": "You are the Queen. " * 40}, {"role": "user", "content": text}]
    return ChatRequest(messages, tokens, 0, cache_key="garden")


def watch(backbone, visit=lambda: None):
    """List the number of tokens in each pass."""
    passes = []

    def hook(_module, inputs):
        passes.append(inputs[0].shape[1])
        visit()

    backbone.model.get_input_embeddings().register_forward_pre_hook(hook)
    return passes


@pytest.mark.parametrize("architecture", ARCHITECTURES)
async def test_answers_match_plain_generation_from_turn_to_turn(tokenizer, architecture):
    backbone = make_backbone(tokenizer, architecture)
    model = EmbeddedModel(backbone, 2048, 60)
    for text in ("Hello", "Hello there", "Hello there", "Bye"):
        prompt = torch.tensor([encode_chat(tokenizer, asking(text).messages)])
        whole = backbone.model.generate(prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=8)
        plain = whole[0, prompt.shape[1] :]
        expected = tokenizer.decode(plain, skip_special_tokens=True).rstrip("\ufffd")
        assert (await model.complete(asking(text))).text == expected


async def test_a_known_beginning_is_not_read_again_unless_it_was_steered(tokenizer):
    backbone = make_backbone(tokenizer)
    model, passes = EmbeddedModel(backbone, 2048, 60), watch(backbone)
    steered = model.steered(2, [9.0] * 32)
    texts, first_passes = [], []
    for view in (model, steered, model, steered):
        passes.clear()
        texts.append((await view.complete(asking("Hello"))).text)
        first_passes.append(passes[0])
    assert first_passes == [256, 256, 1, 1]
    assert texts[0] == texts[2] != texts[1] == texts[3]
    with pytest.raises(GreenroomError, match="not calibrated"):
        model.steered(2, [1.0])


def test_the_cache_drops_its_oldest_entry_to_stay_in_bounds(tokenizer):
    backbone = make_backbone(tokenizer)
    prefixes = PrefixCache(backbone.config, max_bytes=11_000)  # An entry takes 5,120 bytes.
    for token in (3, 4, 5):
        cache, _ = prefixes.resume("", [token] * 10)
        backbone.forward(input_ids=torch.full((1, 10), token), cache=cache)
        prefixes.store("", str(token), [token] * 10, cache)
    assert [prefixes.resume("", [token] * 11)[1] for token in (3, 4, 5)] == [0, 10, 10]


async def test_a_strict_template_without_a_system_role_works():
    tokenizer = make_tokenizer()
    tokenizer.chat_template = STRICT
    model = EmbeddedModel(make_backbone(tokenizer), 2048, 60)
    history = [Line("Queen", "Bow!", own=True), Line("a.b", "One"), Line("小明", "二")]
    prompt = Engine(model, FixedAppraiser()).speaking_prompt(scene(history=history))
    assert (await model.complete(ChatRequest(prompt, 8, 0))).text


async def test_a_prompt_beyond_the_context_is_refused(tokenizer):
    with pytest.raises(ContextOverflowError):
        await EmbeddedModel(make_backbone(tokenizer), 512, 60).complete(asking("word " * 600))


async def test_a_timeout_stops_the_work_and_a_full_queue_refuses_more(tokenizer):
    backbone, release = make_backbone(tokenizer), threading.Event()
    model, passes = EmbeddedModel(backbone, 2048, 0.3), watch(backbone, lambda: release.wait(10))
    requests = (model.complete(asking("Hello")) for _ in range(MAX_QUEUED_REQUESTS + 1))
    *late, refused = await asyncio.gather(*requests, return_exceptions=True)
    release.set()
    await model.close()
    assert all(isinstance(error, ModelError) and "MODEL_TIMEOUT" in str(error) for error in late)
    assert "too many" in str(refused)
    assert len(passes) <= 1


def test_the_audit_shares_the_weights_until_it_is_cancelled(tokenizer):
    backbone, cancelled = make_backbone(tokenizer), threading.Event()
    lent = EmbeddedModel(backbone, 2048, 60).backbone(cancelled)
    assert lent.model is backbone.model
    lent.forward(input_ids=torch.tensor([[3]]))
    cancelled.set()
    with pytest.raises(PvniError, match="cancelled"):
        lent.forward(input_ids=torch.tensor([[3]]))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
async def test_requests_at_once_get_the_answers_that_each_would_get_alone(tokenizer, architecture):
    model = EmbeddedModel(make_backbone(tokenizer, architecture), 2048, 60)
    views = [model, model.steered(2, [9.0] * 32), model, model, model]
    requests = [
        replace(asking("Hello " * 30 * at, 4 + 3 * at), temperature=0.7, seed=at, contrast=PLAIN[: at % 2])
        for at in range(len(views))
    ]
    together = await asyncio.gather(
        *(view.complete(each) for view, each in zip(views, requests, strict=True))
    )
    assert together == [await view.complete(each) for view, each in zip(views, requests, strict=True)]
    assert len({each.text for each in together}) == len(views)


async def test_requests_at_once_share_their_passes(tokenizer):
    backbone, everyone_asked = make_backbone(tokenizer), threading.Event()
    model, passes = EmbeddedModel(backbone, 2048, 60), watch(backbone, lambda: everyone_asked.wait(10))
    requests = [ChatRequest([{"role": "user", "content": name}], 20, 0) for name in "abcd"]
    answers = asyncio.gather(*map(model.complete, requests))
    await asyncio.sleep(0.3)
    everyone_asked.set()
    written = sum(answer.tokens[1] for answer in await answers)
    assert len(passes) < written / 2


async def test_a_failed_pass_fails_its_requests_and_not_the_next(tokenizer):
    backbone, faults = make_backbone(tokenizer), [RuntimeError("broken")]

    def fail_once():
        if faults:
            raise faults.pop()

    model = EmbeddedModel(backbone, 2048, 60)
    watch(backbone, fail_once)
    with pytest.raises(ModelError, match="failed while it ran"):
        await model.complete(asking("Hello"))
    assert (await model.complete(asking("Hello"))).text
