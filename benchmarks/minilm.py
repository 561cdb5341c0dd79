"""all-MiniLM-L6-v2 on ONNX Runtime: the transformer that senserank is measured against."""

import hashlib
from collections.abc import Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

from senserank.semantics.arrays import Floats, unit_rows
from senserank.semantics.storage import cache_folder, written_whole

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
INT8 = "onnx/model_quantized.onnx"
MAX_TOKENS = 256  # as the model's authors set it
BATCH = 16


class MiniLM:
    def __init__(self, threads: int = 0, file: str = "onnx/model.onnx") -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, file), options)
        tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), Padding()
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> Floats:
        by_length = np.argsort([len(text) for text in texts])  # so that batches need little padding
        batches = [by_length[start : start + BATCH] for start in range(0, len(texts), BATCH)]
        vectors = np.vstack([self._mean_pooled([texts[row] for row in rows]) for rows in batches])
        return unit_rows(vectors)[by_length.argsort()]

    def cached(self, texts: Sequence[str]) -> Floats:
        digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]
        path = cache_folder("minilm") / f"{digest}.npy"
        if not path.exists():
            with written_whole(path) as draft:
                np.save(draft, self.encode(texts))
        return np.load(path)

    def _mean_pooled(self, texts: list[str]) -> Floats:
        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([item.ids for item in encodings])
        mask = np.array([item.attention_mask for item in encodings])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return (self._session.run(None, inputs)[0] * mask[..., None].astype(np.float32)).sum(axis=1)
