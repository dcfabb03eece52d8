"""The cases of every form of SmolLM2."""

import json

import numpy as np
import smollm2
from reference import Feeds, Reference, present_as_past
from samples import PROSE
from tokenizers import Tokenizer

PROMPT = (
    "<|im_start|>user\nWrite a long story about a lighthouse keeper.<|im_end|>\n"
    "<|im_start|>assistant\n"
)


def feeds(reference: Reference, tokens: list[int], previous: Feeds | None = None) -> Feeds:
    types = {value.name: value.type for value in reference.session.get_inputs()}
    is_half = types["past_key_values.0.key"] == "tensor(float16)"
    shape = (1, smollm2.config["num_key_value_heads"], 0, smollm2.head_size)
    empty = np.zeros(shape, np.float16 if is_half else np.float32)
    past = present_as_past(previous) if previous else {n: empty for n in types if "past" in n}
    start = past["past_key_values.0.key"].shape[2]
    end = start + len(tokens)
    all_feeds: Feeds = {
        "input_ids": np.array([tokens], np.int64),
        "attention_mask": np.ones((1, end), np.int64),
        "position_ids": np.arange(start, end, dtype=np.int64)[None],
        **past,
    }
    return {name: value for name, value in all_feeds.items() if name in types}


def record_generation(reference: Reference) -> None:
    """Also writes generation.json: 64 greedy tokens, each with its lead over the runner-up."""
    tokenizer = Tokenizer.from_file(str(smollm2.tokenizer_file))
    prose, prompt = tokenizer.encode(PROSE * 2).ids, tokenizer.encode(PROMPT).ids
    reference.record(feeds(reference, prose[64:65], reference.run(feeds(reference, prose[:64]))))
    outputs = reference.record(feeds(reference, prompt))
    steps = []
    for _ in range(64):
        logits = outputs["logits"][0, -1]
        second, token = np.argsort(logits)[-2:].tolist()
        margin, largest = float(logits[token] - logits[second]), float(np.abs(logits).max())
        steps.append({"token": token, "runnerUp": second, "margin": margin, "largest": largest})
        outputs = reference.run(feeds(reference, [token], outputs))
    pieces = [{"token": token, "text": tokenizer.decode([token])} for token in prose]
    generation = {"prompt": prompt, "steps": steps, "prose": pieces}
    (reference.folder / "generation.json").write_text(json.dumps(generation))
