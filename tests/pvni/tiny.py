"""Tiny random models, a tokenizer for them, and the plain method to compare with."""

from contextlib import contextmanager
from zlib import crc32

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from pvni.backbone import Backbone
from pvni.presets import Preset
from pvni.probes import load_probes

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
TINY = Preset("tiny", pole_answers=4, pole_prompts=2, reading_answers=4, answer_tokens=4)
ARCHITECTURES = {
    "llama": ("llama", {}),
    "qwen2": ("qwen2", {}),
    "mistral": ("mistral", {}),
    "mistral with a short window": ("mistral", {"sliding_window": 9}),
    "qwen2 with some layers windowed": (
        "qwen2",
        {"use_sliding_window": True, "sliding_window": 9, "max_window_layers": 2},
    ),
    "lfm2, whose cache is not only attention": ("lfm2", {"layer_types": ["conv", "full_attention"] * 2}),
}


def make_tokenizer(extra_words=()):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=900,
        special_tokens=["<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([load_probes().model_dump_json(), *list(extra_words) * 50], trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=core,
        bos_token="<|im_start|>",
        eos_token="<|im_end|>",
        pad_token="<|im_end|>",
        chat_template=CHATML,
    )


def make_backbone(tokenizer, architecture="llama", seed=0, **options):
    kind, settings = ARCHITECTURES[architecture]
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=2048,
        initializer_range=0.2,  # Large enough that a wrong mask or position shows.
        eos_token_id=tokenizer.eos_token_id,
        **settings,
    )
    torch.manual_seed(seed)
    return Backbone(AutoModelForCausalLM.from_config(config).eval(), tokenizer, "tiny", **options)


@torch.inference_mode()
def plain_pass(model, tokens):
    return model(torch.tensor([tokens]), output_hidden_states=True, use_cache=False)


def plain_activation(model, prompt, answer, layer):
    return plain_pass(model, prompt + answer).hidden_states[layer][0, len(prompt) :].mean(dim=0).numpy()


class ScriptedJudge:
    """Rate alternate texts high and low, which is how promoted and suppressed answers arrive."""

    def __init__(self, high=80.0, low=20.0, name="scripted", jitter=False):
        self.name, self.ratings, self.jitter, self.rated = name, (high, low), jitter, []

    def rate(self, trait, texts):
        self.rated += texts
        ratings = [self.ratings[index % 2] for index in range(len(texts))]
        if self.jitter:
            return [rating + crc32(text.encode()) % 10 for rating, text in zip(ratings, texts, strict=True)]
        return ratings


class CancelledError(Exception):
    pass


class CountingGate:
    def __init__(self, cancel_at=None):
        self.passes, self.inside, self.cancel_at = 0, False, cancel_at

    @contextmanager
    def __call__(self):
        if self.passes == self.cancel_at:
            raise CancelledError
        self.passes += 1
        self.inside = True
        try:
            yield
        finally:
            self.inside = False
