"""Time and peak memory of `compare` and `cluster`, beside scikit-learn on tf-idf.

python benchmarks/document_speed.py DATA
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import SENSERANK, run
from suite import print_table

PEER = """
import json, sys
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
texts = [json.loads(line)["text"] for line in open(sys.argv[2], encoding="utf-8")]
rows = TfidfVectorizer(stop_words="english").fit_transform(texts)
if sys.argv[1] == "compare":
    print(json.dumps((rows @ rows.T).toarray().round(6).tolist()))
else:
    print(KMeans(12, n_init=10, random_state=0).fit_predict(rows))
"""


def main(data: Path, scratch: Path) -> None:
    with (data / "similarity" / "stsb-en-dev.csv").open(encoding="utf-8", newline="") as stream:
        sentences = [sentence for pair in csv.reader(stream) for sentence in pair[:2]]
    names = ("scifact", "nfcorpus", "cranfield", "cisi", "med", "npl")
    lines = (data.joinpath("retrieval", n, "corpus.jsonl").read_bytes().splitlines() for n in names)
    abstracts = [json.loads(line)["text"] for part in lines for line in part][:20_000]
    rows = []
    for command, texts, choices in (
        ("compare", sentences, ("", "--measure paper-a", "--measure paper-b-aligned")),
        ("cluster", abstracts, ("--clusters 12", "--clusters 12 --measure paper-b")),
    ):
        path = scratch / f"{command}.jsonl"
        path.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
        peer, _ = run(sys.executable, "-c", PEER, command, path)
        for choice in choices:
            seconds, memory = run(*SENSERANK, command, path, "--format=json", *choice.split())
            label = f"`{command} {choice}`".replace(" `", "`")
            rows.append(
                [label, f"{len(texts):,}", f"{seconds:.1f}", f"{seconds / peer:.1f}", round(memory)]
            )
    print_table(["command", "texts", "seconds", "× scikit-learn", "MB"], rows)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
