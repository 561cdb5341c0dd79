"""Small corpora, written for these tests."""

import random

from senserank.semantics.profiles import Sample, Text
from senserank.semantics.training import fit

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


# A made-up lexicon in HowNet's notation.
TREE = [
    ("thing|物", 0),
    ("person|人", 0),
    ("place|所", 0),
    ("vehicle|车", 0),
    ("act|动", 4),
    ("heal|治", 4),
    ("ride|乘", 4),
    ("role|角色", 7),
    ("content|内容", 7),
]
GLOSSARY = [
    ("医生", "person|人,*heal|治"),
    ("大夫", "person|人,*heal|治"),
    ("医院", "place|所,@heal|治"),
    ("汽车", "vehicle|车"),
    ("司机", "person|人,content=vehicle|车"),
    ("司机", "person|人"),
    ("车库", "place|所,(car|汽车)"),
]
CHINESE = [
    {"_id": name, "text": text}
    for name, text in [
        ("doctor", "医生在医院给病人开药。"),
        ("healer", "大夫在医院给病人看病。"),
        ("nurse", "护士在医院照顾病人。"),
        ("driver", "司机把汽车开进了车库。"),
        ("repair", "工人在车库修理汽车。"),
        ("wash", "他在车库清洗汽车。"),
        ("study", "北京大学的学生很多，生活很好，医学也好。"),
    ]
]


def write_hownet(folder):
    tree = (f"{row:5}  {name:20}{parent:5}\n" for row, (name, parent) in enumerate(TREE))
    (folder / "WHOLE.DAT").write_text("".join(tree), "utf-8-sig")
    entries = (f"{word:10}\tN    \t{definition}\n" for word, definition in GLOSSARY)
    (folder / "glossary.dat").write_text("".join(entries), "utf-8-sig")
    return folder


def topical_documents(seed, each):
    """Documents on four topics, with the topic as their label."""
    rng = random.Random(seed)
    topics = {
        "car": "truck engine brakes mechanic garage tires automobile",
        "river": "water stream valley flood canoe salmon rain",
        "money": "loan credit interest debt mortgage savings lender",
        "food": "bake oven flour butter dough sugar bread",
    }
    return [
        {"_id": f"{label}-{number}", "label": label, "text": f"Today {' '.join(words)}."}
        for number in range(each)
        for label, vocabulary in topics.items()
        for words in [rng.choices(vocabulary.split(), k=8)]
    ]


def texts_of(documents):
    return [Text(item.get("title", ""), item["text"]) for item in documents]


def fitted(documents, wordnet):
    return fit(Sample(texts_of(documents)), wordnet)


def random_texts(seed, count, max_words=25):
    """Shuffled everyday words with their punctuation, a few unknown words, and empty parts."""
    rng = random.Random(seed)
    words = " ".join(item["text"] for item in EVERYDAY).split()
    words += ["car", "doctor", "quuxify", "heart attack", "café", "x86"] * 3

    def some(limit):
        return " ".join(rng.choices(words, k=rng.randint(0, limit)))

    return [Text(some(3), some(max_words)) for _ in range(count)]


def random_documents(seed, count):
    return [
        {"_id": f"{seed}-{number}", "title": text.prominent, "text": f"{text.body} filler"}
        for number, text in enumerate(random_texts(seed, count))
    ]
