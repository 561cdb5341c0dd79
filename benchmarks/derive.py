"""Makes collections for other kinds of search out of public data, in BEIR's layout.

python benchmarks/derive.py DATA OUT [NAME...]
"""

import ast
import csv
import json
import random
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from senserank.semantics.wordnet.source_files import read_synsets
from senserank.semantics.wordnet_compiler.loader import source_folder

MAX_QUERIES = 400
PASSAGE_WORDS = 100


@dataclass
class Derived:
    documents: dict[str, tuple[str, str]]  # title and text
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]


def records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def with_one_answer(passages: list[str], queries: dict[int, str]) -> Derived:
    """Each query is for the passage of its number."""
    return Derived(
        {f"d{number}": ("", text) for number, text in enumerate(passages)},
        {f"q{number}": query for number, query in queries.items()},
        {f"q{number}": {f"d{number}": 1} for number in queries},
    )


def other_split(folder: Path, split: str) -> Derived:
    judgments: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels" / f"{split}.tsv").read_text().splitlines()[1:]:
        query, document, gain = line.split("\t")
        judgments[query][document] = int(gain)
    return Derived(
        {item["_id"]: (item["title"], item["text"]) for item in records(folder / "corpus.jsonl")},
        {item["_id"]: item["text"] for item in records(folder / "queries.jsonl")},
        judgments,
    )


def paraphrases(data: Path) -> Derived:
    """A sentence finds the one that people rated as meaning the same."""
    with (data / "similarity" / "stsb-en-dev.csv").open(encoding="utf-8", newline="") as stream:
        pairs = list(csv.reader(stream))
    close = {first: second for first, second, rating in pairs if float(rating) >= 3.6}
    sentences = sorted({sentence for pair in pairs for sentence in pair[:2]} - close.keys())
    row = {sentence: number for number, sentence in enumerate(sentences)}
    return with_one_answer(sentences, {row[b]: a for a, b in close.items() if b in row})


def stories(data: Path, pattern: str) -> list[dict[str, str]]:
    found = (item for path in sorted(data.glob(f"clustering/{pattern}")) for item in records(path))
    return list({item["text"]: item for item in found}.values())


def headlines(data: Path) -> Derived:
    """A Reuters headline finds its story, among 400."""
    items = stories(data, "R?.jsonl")[:400]
    return with_one_answer(
        [item["text"] for item in items], dict(enumerate(item["title"].lower() for item in items))
    )


def threads(data: Path) -> Derived:
    """A newsgroup subject finds the posts of its thread."""
    posts = stories(data, "N?.jsonl")
    judgments: dict[str, dict[str, int]] = defaultdict(dict)
    for number, post in enumerate(posts):
        subject = re.sub(r"(?i)^(re:\s*)+", "", post["title"]).lower()
        if len(re.findall(r"[a-z]{4,}", subject)) >= 2:
            judgments[subject][f"d{number}"] = 1
    return Derived(
        {f"d{number}": ("", post["text"]) for number, post in enumerate(posts)},
        {f"q{number}": subject for number, subject in enumerate(judgments)},
        {f"q{number}": gains for number, gains in enumerate(judgments.values())},
    )


def halves(data: Path) -> Derived:
    """The first half of a story or post, of up to 1,000 words, finds its second half."""
    texts = [item["text"].split(" ")[:2000] for item in stories(data, "[NR]?.jsonl")]
    return with_one_answer(
        [" ".join(words[len(words) // 2 :]) for words in texts],
        {
            n: " ".join(words[: len(words) // 2])
            for n, words in enumerate(texts)
            if len(words) > 250
        },
    )


def examples(_data: Path) -> Derived:
    """A WordNet noun's example sentence finds its entry, among all 117,659."""
    synsets = read_synsets(source_folder())
    quoted = {item.sense_id: item.examples.split('"')[0] for item in synsets}
    queries = {key: text for key, text in quoted.items() if key[-1] == "n" and len(text) > 30}
    return Derived(
        {item.sense_id: (", ".join(item.lemmas), item.definition) for item in synsets},
        {f"q{key}": text for key, text in queries.items()},
        {f"q{key}": {key: 1} for key in queries},
    )


def docstrings(_data: Path) -> Derived:
    """The first line of one of SciPy's docstrings finds the rest of it."""
    parts = {}
    for path in sorted(Path(scipy.__path__[0]).rglob("*.py")):
        for node in [] if "tests" in path.parts else ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                summary, _, rest = (ast.get_docstring(node) or "").partition("\n\n")
                if len(summary.split()) >= 4 and len(rest.split()) >= 60:
                    parts[summary] = rest
    return with_one_answer(list(parts.values()), dict(enumerate(parts)))


def faq(_data: Path) -> Derived:
    """A question of the Perl FAQ finds its answer. Needs Debian's perl-doc."""
    pages = sorted(Path("/usr/share/perl").glob("*.*.*/pod/perlfaq[1-9].pod"))
    entries = [
        entry.split("\n\n", 1)
        for page in pages
        for entry in page.read_text("utf-8").split("\n=head2 ")[1:]
    ]
    return with_one_answer(
        [answer for _, answer in entries], dict(enumerate(q for q, _ in entries))
    )


def brown_passages(data: Path) -> Iterator[str]:
    """SemCor's non-fiction, cut at the ends of sentences."""
    with tarfile.open(data / "senses" / "semcor-3.0.tar.xz") as archive:
        for member in archive:
            if re.search(r"br-[a-j]\d+", member.name) and (stream := archive.extractfile(member)):
                words: list[str] = []
                for sentence in stream.read().decode().split("</s>"):
                    words += re.findall(r">([^<\n]+)</(?:wf|punc)>", sentence)
                    if len(words) >= PASSAGE_WORDS:
                        yield re.sub(r" (?=[.,;:?!]|'s\b|n't\b)", "", " ".join(words)).replace(
                            "_", " "
                        )
                        words = []


def questions(data: Path) -> Derived:
    """A question finds the passage that flan-t5-base wrote it for: model-labelled."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = "google/flan-t5-base"
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForSeq2SeqLM.from_pretrained(name),
    )
    passages = sorted(brown_passages(data))
    chosen = random.Random(0).sample(range(len(passages)), 3 * MAX_QUERIES // 2)
    asked: dict[int, str] = {}
    for numbers in np.array_split(chosen, len(chosen) // 20):
        prompts = [f"{passages[n]}\n\nAsk a specific question about this article." for n in numbers]
        written = model.generate(
            **tokenizer(prompts, return_tensors="pt", padding=True), max_new_tokens=32
        )
        texts = tokenizer.batch_decode(written, skip_special_tokens=True)
        asked.update(zip(numbers.tolist(), texts, strict=True))
    is_general = re.compile(r"(?i)article|passage|author|title|following|main idea").search
    return with_one_answer(passages, {n: text for n, text in asked.items() if not is_general(text)})


RECIPES: dict[str, Callable[[Path], Derived]] = {
    "scifact-train": lambda data: other_split(data / "retrieval" / "scifact", "train"),
    **{r.__name__: r for r in (paraphrases, headlines, threads, halves, questions)},
    **{r.__name__: r for r in (examples, docstrings, faq)},
}


def write(derived: Derived, folder: Path) -> None:
    judged = sorted(derived.judgments)
    kept = random.Random(0).sample(judged, min(len(judged), MAX_QUERIES))
    documents = derived.documents.items()
    files = {
        "corpus.jsonl": [json.dumps({"_id": k, "title": t, "text": x}) for k, (t, x) in documents],
        "queries.jsonl": [json.dumps({"_id": key, "text": derived.queries[key]}) for key in kept],
        "qrels/test.tsv": [
            "query-id\tcorpus-id\tscore",
            *(f"{q}\t{d}\t{gain}" for q in kept for d, gain in derived.judgments[q].items()),
        ],
    }
    (folder / "qrels").mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    print(f"{folder.name}: {len(documents):,} documents, {len(kept)} queries")


if __name__ == "__main__":
    data, out, *names = sys.argv[1:]
    for name in names or RECIPES:
        write(RECIPES[name](Path(data)), Path(out, name))
