"""The optional encoder: a transformer in ONNX that gives each text one vector."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from senserank.semantics.analysis.markup import without_markup
from senserank.semantics.arrays import Floats, Ints, Strings, quantised
from senserank.semantics.errors import InputError

MAX_TOKENS = 256
MAX_BYTES = 500_000_000  # of its ONNX file, which is stored with the model
_MAX_CHARACTERS = 20 * MAX_TOKENS
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class Encoder:
    """An encoder's files, as arrays. With no name, a model has no encoder."""

    name: str
    graph: Ints  # the bytes of its ONNX file
    tokenizer: Strings  # its JSON
    takes_first_token: bool  # else the mean of all
    dimensions: int

    @classmethod
    def none(cls) -> Self:
        """Return the encoder of a model that has none."""
        return cls("", np.zeros(0, np.uint8), Strings.of([]), False, 0)

    @classmethod
    def named(cls, name: str) -> Self:
        """Read an encoder from a folder or, if there is no such folder, from Hugging Face."""
        check_runtime()
        graph, tokenizer = _first_file(name, *_GRAPHS), _first_file(name, "tokenizer.json")
        if graph is None or tokenizer is None:
            raise InputError(f"the encoder {name!r} needs tokenizer.json and onnx/model.onnx")
        if (size := graph.stat().st_size) > MAX_BYTES:
            raise InputError(f"the encoder {name!r} has {size:,} bytes; the limit is {MAX_BYTES:,}")
        pooling = _first_file(name, "1_Pooling/config.json")
        try:
            is_first = bool(pooling and json.loads(pooling.read_bytes())["pooling_mode_cls_token"])
            text = Strings.of([tokenizer.read_text("utf-8")])
            encoder = cls(name, np.fromfile(graph, np.uint8), text, is_first, 0)
            return replace(encoder, dimensions=len(encoder._vector("a text")))
        except Exception as error:  # the runtime's errors share no other class
            raise InputError(f"the encoder {name!r} can't be run: {error}") from error

    def encode(self, texts: Sequence[str]) -> Ints:
        """Return each text's vector as int8. That of a blank text is 0."""
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        # One at a time: in a batch, a quantised model's vectors depend on the other texts.
        for row, text in enumerate(texts if self.name else ()):
            if plain := without_markup(text[: 10 * _MAX_CHARACTERS]).strip()[:_MAX_CHARACTERS]:
                vectors[row] = self._vector(plain.encode(errors="replace").decode())
        return quantised(vectors)

    def _vector(self, text: str) -> Floats:
        cut = Truncation(MAX_TOKENS)
        ids = np.array([self._compiled.encode(text, padding=None, truncation=cut).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        inputs = {item.name: known[item.name] for item in self._session.get_inputs()}
        by_token = np.atleast_2d(self._session.run(None, inputs)[0][0])
        return by_token[0] if self.takes_first_token else by_token.mean(axis=0)

    @cached_property
    def _compiled(self) -> CompiledTokenizer:
        return Tokenizer.from_str(self.tokenizer[0]).compile()

    @cached_property
    def _session(self) -> Any:
        check_runtime()
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # jobs and the proxy run their own threads
        return onnxruntime.InferenceSession(self.graph.tobytes(), options, ["CPUExecutionProvider"])


def has_runtime() -> bool:
    """Tell whether the extra `encoder` is installed."""
    return find_spec("onnxruntime") is not None


def check_runtime() -> None:
    """Raise InputError unless encoders can be run here."""
    if not has_runtime():
        raise InputError("an encoder needs ONNX Runtime: pip install 'senserank[encoder]'")


def _first_file(name: str, *paths: str) -> Path | None:
    """Return the first of these files that a folder, or a model on the hub, has."""
    if Path(name).is_dir():
        return next((Path(name, path) for path in paths if Path(name, path).is_file()), None)
    from huggingface_hub import errors, hf_hub_download

    for path in paths:
        try:
            return Path(hf_hub_download(name, path))
        except errors.EntryNotFoundError:
            continue
        except (OSError, ValueError) as error:
            reason = str(error).strip().splitlines()[0]
            raise InputError(
                f"the encoder {name!r} is no folder, and the hub says: {reason}"
            ) from error
    return None
