"""Small corpora, written for these tests."""

import random

from senserank.semantics.fitting import fit
from senserank.semantics.profiles import Sample, Text

RIVER = "We fished from the muddy bank of the river, where the water runs deep."
LOAN = "The bank approved the loan and raised the interest on our deposit."

EVERYDAY = [
    {"_id": name, "title": title, "text": text}
    for name, title, text in [
        ("automobile", "For sale", "A red automobile with new tires, parked in a dry garage."),
        ("river", "A day out", RIVER),
        ("loan", "A letter", LOAN),
        ("truck", "Truck repair", "The mechanic changed the engine, brakes and tires of a truck."),
        ("bus", "Bus depot", "A mechanic checks each engine and its brakes in the garage."),
        ("tractor", "Old tractor", "Its engine smokes, its brakes fail, and the mechanic sighs."),
        ("flood", "Flood warning", "Rain swelled the stream. Water covered the valley."),
        ("canoe", "Canoe trip", "We paddled down the stream, over calm water, through a valley."),
        ("salmon", "Salmon", "Salmon swim up the stream in cold water to spawn in the valley."),
        ("mortgage", "Mortgage rates", "Lenders want money, interest and a record of credit."),
        ("savings", "Savings", "Put money aside, earn interest, and keep your credit good."),
        ("debt", "Debt", "Credit is borrowed money. Interest makes the debt grow."),
        ("heart", "Heart attack", "The physician treated the patient after a heart attack."),
        ("fever", "Fever", "A nurse gave the patient medicine at the hospital."),
        ("surgery", "Surgery", "The patient left the hospital with medicine from a nurse."),
        ("ward", "Night ward", "One nurse carries medicine to every patient in the hospital."),
        ("bread", "Bread", "Mix flour, butter and salt, then bake the dough in a hot oven."),
        ("pie", "Apple pie", "Bake apples in a dough of flour and butter. The oven must be hot."),
        ("cake", "Orange cake", "Beat butter, sugar and flour with oranges; bake in the oven."),
        ("mice", "Mice", "Three mice ran from the geese, and the children laughed."),
        ("cluster", "Kubernetes", "Kubernetes restarts the zorblat service when it fails."),
    ]
]


def texts_of(documents):
    return [Text(item.get("title", ""), item["text"]) for item in documents]


def fitted(documents, wordnet):
    return fit(Sample(texts_of(documents)), wordnet)


def random_texts(seed, count, most_words=25):
    """Shuffled everyday words with their punctuation, a few unknown words, and empty parts."""
    chance = random.Random(seed)
    words = " ".join(item["text"] for item in EVERYDAY).split()
    words += ["car", "doctor", "quuxify", "heart attack", "café", "x86"] * 3

    def some(most):
        return " ".join(chance.choices(words, k=chance.randint(0, most)))

    return [Text(some(3), some(most_words)) for _ in range(count)]


def random_documents(seed, count):
    return [
        {"_id": f"{seed}-{number}", "title": text.prominent, "text": f"{text.body} filler"}
        for number, text in enumerate(random_texts(seed, count))
    ]
