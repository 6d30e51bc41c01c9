"""Turn conversations into tokens, whatever the model's chat template allows."""

from collections.abc import Sequence
from typing import cast

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from pvni.types import Message, PvniError

SYSTEM_MARKER = "pvni-system-marker"
BARE_TEMPLATE = "{{ messages[0].content }}"


def encode_chat(tokenizer: PreTrainedTokenizerBase, messages: Sequence[Message]) -> list[int]:
    """Encode a conversation, ending with the prompt for the assistant's next turn."""
    if not tokenizer.chat_template:
        raise PvniError(f"{tokenizer.name_or_path} has no chat template. Choose a chat or instruct model.")
    if not messages:
        raise PvniError("A conversation needs at least one message.")
    if not _keeps_system_turns(tokenizer, messages):
        messages = _fold_system_turns(messages)
    try:
        return _encode(tokenizer, messages)
    except TemplateError as error:
        raise PvniError(f"The model's chat template refused the conversation: {error}") from error


def encode_text(tokenizer: PreTrainedTokenizerBase, text: str) -> list[int]:
    """Encode plain text, in which nothing counts as a control token."""
    # `split_special_tokens` would do, but it flips a setting that other threads share.
    return _encode(tokenizer, [{"role": "user", "content": text}], BARE_TEMPLATE)


def _encode(
    tokenizer: PreTrainedTokenizerBase, messages: Sequence[Message], template: str | None = None
) -> list[int]:
    tokens = tokenizer.apply_chat_template(
        list(messages),
        chat_template=template,
        add_generation_prompt=True,
        sanitize_control_tokens=True,
        return_dict=False,
        enable_thinking=False,
    )
    return cast("list[int]", tokens)


def _keeps_system_turns(tokenizer: PreTrainedTokenizerBase, messages: Sequence[Message]) -> bool:
    """Render the conversation's outline, to see whether each system turn comes through."""
    outline = [
        {"role": turn["role"], "content": SYSTEM_MARKER if turn["role"] == "system" else "text"}
        for turn in messages
    ]
    try:
        text = tokenizer.apply_chat_template(
            outline, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
    except TemplateError:
        return False
    return str(text).count(SYSTEM_MARKER) >= sum(turn["role"] == "system" for turn in messages)


def _fold_system_turns(messages: Sequence[Message]) -> list[Message]:
    system = [turn["content"] for turn in messages if turn["role"] == "system"]
    turns = [turn for turn in messages if turn["role"] != "system"]
    if turns and turns[0]["role"] == "user":
        system.append(turns.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(system)}, *turns] if system else turns
