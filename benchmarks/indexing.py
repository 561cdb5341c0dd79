"""The speed of enriching and of `index`, and the size on disk, each beside its peer."""

from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

from bench import PREFIX, Bench, Row, seconds, started
from minilm import INT8, MiniLM
from synthetic import ABSTRACTS, real_documents, saved, spliced

from senserank.engine.cluster import Cluster
from senserank.evaluation.workspace import scratch_index
from senserank.indexer.batch_size import batches
from senserank.local_stack.services import LocalRedis
from senserank.mappings import profile_codec
from senserank.mappings.companion import sense_ids
from senserank.mappings.records import open_index
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, profile_texts

HEADER = ("measure", "senserank", "peer", "ratio", "must reach", "aim")
ENCODED = 200  # documents, from which MiniLM's time for all is worked out
LOADED = 50_000


def rows(bench: Bench) -> Iterator[Row]:
    yield from indexing(bench)
    yield from loading(bench)


def enrich(texts: list[Text], model: Model) -> None:
    """What a job does between reading texts and writing their entries."""
    profiles = profile_texts(texts, model)
    profile_codec.encode(profiles)
    sense_ids(profiles.table, model)


def indexing(bench: Bench) -> Iterator[Row]:
    corpus = bench.data / "retrieval" / "scifact" / "corpus.jsonl"
    texts = [Text(item["title"], item["text"]) for item in real_documents(bench.data, "scifact")]
    some = [" ".join(text) for text in texts[:: len(texts) // ENCODED]]
    encoder = MiniLM(0, INT8)
    all_cores = median(seconds(lambda: encoder.encode(some)) for _ in range(2)) / len(some)
    encoder = MiniLM(1, INT8)
    plain, first, later = [], [], []
    for _ in range(3):
        plain.append(bench.index_plainly(corpus, "plain").seconds)
        with scratch_index(Cluster.at(bench.url)) as name:  # its store is empty, as a new user's is
            first.append(bench.senserank("index", corpus, "--index", name).seconds)
        bench.delete("ours")
        later.append(bench.index(corpus, "ours").seconds)

    model = open_index(Cluster.at(bench.url), PREFIX + "ours").stored.model
    groups = list(batches(texts, lambda text: text.size))
    turns = [
        (
            seconds(lambda: [enrich(g, model) for g in groups]) / len(texts),
            seconds(lambda: encoder.encode(some)) / len(some),
        )
        for _ in range(3)
    ]
    each, one_core = map(median, zip(*turns, strict=True))
    rates = f"{1 / each:,.0f}/s", f"{1 / one_core:.0f}/s"
    yield "enriching, one core", *rates, f"{one_core / each:.0f}× faster", "120×", "300×"
    theirs = all_cores * len(texts) + median(plain)
    for store, times in (("an empty store", first), ("a store that has the arrays", later)):
        ours = median(times)
        shown = f"{ours:.1f} s", f"{theirs:.0f} s", f"{theirs / ours:.0f}× faster"
        yield f"first `index`, {store}", *shown, "15×", "30×"
    titles = bench.data / "everyday" / "homedepot" / "corpus.jsonl"
    theirs, ours = bench.index_plainly(titles, "titles-plain"), bench.index(titles, "titles")
    shown = f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s"
    yield "first `index`, product titles", *shown, f"{ours.seconds / theirs.seconds:.1f}×", "", ""
    unmerged = {name: bench.size(name) for name in ("ours", "titles")}
    bench.merge("plain", "ours", "titles-plain", "titles")
    for kind, name, peer, goals in (
        ("abstracts", "ours", bench.size("plain"), ("1.7×", "1.4×")),
        ("product titles", "titles", bench.size("titles-plain"), ("3.2×", "2.2×")),
    ):
        for when, size, due in (
            ("just written", unmerged[name], ("", "")),
            ("merged", bench.size(name), goals),
        ):
            shown = f"{size / 1e6:.1f} MB", f"{peer / 1e6:.1f} MB", f"{size / peer:.2f}×"
            yield f"index and companion, {kind}, {when}", *shown, *due
    bench.delete("titles*")


def loading(bench: Bench) -> Iterator[Row]:
    sample = saved(bench.scratch / "sample.jsonl", spliced(bench.data, ABSTRACTS, 12_000, seed=1))
    corpus = saved(bench.scratch / "loaded.jsonl", spliced(bench.data, ABSTRACTS, LOADED))
    plain = bench.index_plainly(corpus, "loaded-plain").seconds

    def load(*options: str) -> float:
        bench.create("loaded")
        bench.index(sample, "loaded", *options)
        bench.settle()
        return bench.index(corpus, "loaded", *options).seconds

    local = load()
    yield (
        f"`index` of {LOADED:,}",
        f"{local:.1f} s",
        f"{plain:.1f} s",
        f"{local / plain:.1f}×",
        "2.5×",
        "1.8×",
    )
    broker = LocalRedis().up()
    with ExitStack() as workers:
        for _ in range(2):
            options = ("--broker", broker, "--url", bench.url, "--concurrency", 1)
            workers.enter_context(started("worker", *options))
        spread = load("--broker", broker)
    ratio = f"{local / spread:.2f}× the rate"
    yield "the same by two workers", f"{spread:.1f} s", f"{local:.1f} s", ratio, "0.8×", "1×"
    bench.delete("loaded*")
