"""Distil the planners' English word vectors: `python benchmarks/word_vectors.py OUT.safetensors`.

Each whole word of all-MiniLM-L6-v2's vocabulary is encoded as a sentence of its own, and the
vectors are cut to their first principal components. It needs the `vlm` extra.
"""

import re
from pathlib import Path

import torch
import tyro
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

from robomem.models.compact.english import LEVELS_A_UNIT, VECTOR_SIZE

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_COMMON_WORDS = 6000  # whose components are kept: the rarer ones are mostly proper names


def main(out: Path, /) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(_MODEL), AutoModel.from_pretrained(_MODEL)
    ids = tokenizer.get_vocab()
    words = sorted((word for word in ids if re.fullmatch("[a-z]+", word)), key=ids.__getitem__)
    sentences = torch.tensor([[ids["[CLS]"], ids[word], ids["[SEP]"]] for word in words])
    with torch.inference_mode():
        parts = [model(part).last_hidden_state.mean(1) for part in sentences.split(1024)]
    vectors = torch.nn.functional.normalize(torch.cat(parts))
    vectors = vectors - vectors[:_COMMON_WORDS].mean(0)
    axes = torch.linalg.svd(vectors[:_COMMON_WORDS], full_matrices=False).Vh[:VECTOR_SIZE]
    reduced = torch.nn.functional.normalize(vectors @ axes.T) * VECTOR_SIZE**0.5
    levels = (reduced * LEVELS_A_UNIT).round().clamp(-127, 127).to(torch.int8)
    save_file({"vectors": levels.contiguous()}, out, {"words": " ".join(words)})


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
