"""One question, worded for base, Alpaca-style and chat models."""

from dataclasses import dataclass
from typing import Literal

Style = Literal["auto", "base", "alpaca", "chat"]

# The preamble that Alpaca models were tuned on; they expect it to the letter.
_ALPACA_PREAMBLE = (
    "Below is an instruction that describes a task, paired with an input that provides further context. "
    "Write a response that appropriately completes the request."
)


@dataclass(frozen=True)
class Prompt:
    lead: str
    """The sentence to continue. It ends on a word, as a space belongs to the token after it."""
    instruction: str
    """The task, for models that follow instructions."""
    subject: str
    """What the instruction is to be applied to."""
    examples: tuple[tuple["Prompt", str], ...] = ()
    """Solved prompts, each with its continuation."""
    style: Style = "auto"


def base_text(prompt: Prompt) -> str:
    solved = [example.lead + continuation for example, continuation in prompt.examples]
    return "\n\n".join([*solved, prompt.lead])


def alpaca_text(prompt: Prompt) -> str:
    def task(asked: Prompt) -> str:
        return f"### Instruction:\n{asked.instruction}\n\n### Input:\n{asked.subject}\n\n### Response:"

    solved = [task(example) + example.lead + continuation for example, continuation in prompt.examples]
    return "\n\n".join([_ALPACA_PREAMBLE, *solved, task(prompt)])


def chat_messages(prompt: Prompt) -> list[dict[str, str]]:
    """The examples as earlier turns, then the question."""

    def question(asked: Prompt) -> dict[str, str]:
        return {"role": "user", "content": f"{asked.instruction}\n{asked.subject}"}

    messages = []
    for example, continuation in prompt.examples:
        messages += [question(example), {"role": "assistant", "content": example.lead + continuation}]
    return [*messages, question(prompt)]


def plain_text(prompt: Prompt) -> str:
    """For a model that is asked elsewhere; in the chat style, one message to paste."""
    if prompt.style == "chat":
        return "\n\n".join(message["content"] for message in chat_messages(prompt))
    return alpaca_text(prompt) if prompt.style == "alpaca" else base_text(prompt)
