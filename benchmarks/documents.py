"""Disambiguation, agreement with people's ratings, and clustering, with the default settings.

python benchmarks/documents.py DATA
"""

import csv
import json
import sys
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import pearsonr
from suite import print_table

import senserank
from senserank.evaluation.papers.clustering import SETS
from senserank.evaluation.papers.results import f_measure
from senserank.semantics.similarity import DOCUMENT_MEASURES

SEEDS = 5


def senses(data: Path) -> None:
    tasks = sorted(data.glob("senses/*.data.xml"))
    results = {path.name.split(".")[0]: senserank.evaluate_senses(path) for path in tasks}
    rows = {name: list(vars(result.accuracy["all"]).values()) for name, result in results.items()}
    sizes, figures = zip(*((row[0], row[1:]) for row in rows.values()), strict=True)
    rows["together"] = [sum(sizes), *np.average(figures, axis=0, weights=sizes).tolist()]
    header = ["task", "instances", "senserank", "first sense", "raw text"]
    print_table(header, ([name, *row] for name, row in rows.items()))


def ratings(data: Path) -> None:
    def documents(texts: list[str]) -> list[dict[str, str]]:
        return [{"text": text} for text in texts]

    folder = data / "similarity"
    lee, background = (
        documents((folder / name).read_text("latin-1").strip().split("\n"))
        for name in ("lee.cor", "lee_background.cor")
    )
    upper = np.triu_indices(len(lee), 1)
    lee_ratings = np.loadtxt(folder / "similarities0-1.txt")[upper]
    with (folder / "stsb-en-dev.csv").open(encoding="utf-8", newline="") as stream:
        pairs = list(csv.reader(stream))
    sentences = documents([sentence for pair in pairs for sentence in pair[:2]])

    def row(measure: str) -> list[object]:
        alone = senserank.compare(lee, measure=measure).matrix[upper]
        helped = senserank.compare(lee, measure=measure, background=background).matrix[upper]
        sts = senserank.compare(sentences, measure=measure).matrix.diagonal(1)[::2]
        rated = (alone, lee_ratings), (helped, lee_ratings), (sts, [float(p[2]) for p in pairs])
        return [f"`{measure}`", *(float(pearsonr(*both).statistic) for both in rated)]

    measures = (name for name in DOCUMENT_MEASURES if name not in ("paper-c", "vsm"))
    print_table(["measure", "Lee", "Lee with its background", "STS"], map(row, measures))


def clusters(data: Path) -> None:
    scores = {}
    for name in (*SETS, "sogou"):
        with (data / "clustering" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            items = [json.loads(line) for line in lines]
        classes = [item["label"] for item in items]
        unlabelled = [{"title": item["title"], "text": item["text"]} for item in items]
        runs = (senserank.cluster(unlabelled, len(set(classes)), seed=s) for s in range(SEEDS))
        scores[name] = fmean(f_measure(classes, np.array([*r.assignments.values()])) for r in runs)
    english = [scores[name] for name in SETS]
    print_table([*SETS, "mean", "Chinese"], [[*english, fmean(english), scores["sogou"]]])


if __name__ == "__main__":
    for benchmark in (senses, ratings, clusters):
        benchmark(Path(sys.argv[1]))
