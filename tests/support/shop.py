"""An application's indexes, with every kind of field, and a proxy in front of them."""

import json
import random
import re
from contextlib import contextmanager

import urllib3
from corpora import EVERYDAY, random_documents
from helpers import SENSERANK, started
from live import Live

WINDOW = 30  # small, so that requests cross its edge

_TEXT = {"type": "text", "analyzer": "english", "fields": {"keyword": {"type": "keyword"}}}
MAPPINGS = {
    "properties": {
        "title": _TEXT | {"store": True},
        "text": {"type": "text", "fields": {"english": {"type": "text", "analyzer": "english"}}},
        "author": {"type": "text"},
        **dict.fromkeys(("sku", "brand", "tags"), {"type": "keyword"}),  # noqa: RUF024
        "price": {"type": "double"},
        "stock": {"type": "long"},
        "added": {"type": "date"},
        "suggest": {"type": "completion"},
        "reviews": {"type": "nested", "properties": {"body": _TEXT, "stars": {"type": "long"}}},
        "family": {"type": "join", "relations": {"product": "offer"}},
    }
}


def open_shop(url):
    """`shop` is an alias of two indexes that share some ids. `shop-plain` is not enriched."""
    rng, shop = random.Random(1), Live(url, "shop")
    products = [
        item
        | {
            "author": rng.choice(["Ann Water", "Bo River", "Cy Smith"]),
            "sku": f"S{number}",
            "tags": rng.sample(["new", "sale", "eco", "big"], 2),
            "price": round(rng.uniform(1, 99), 2),
            "stock": rng.randrange(50),
            "added": f"2024-{rng.randint(1, 12):02}-15",
            "suggest": item["text"].split()[0].strip(".") or "x",
            "reviews": [
                {"body": rng.choice(["good water", "bad car"]), "stars": n} for n in (1, 5)
            ],
            "family": "product",
        }
        | ({"brand": f"b{rng.randrange(45)}"} if number % 9 else {})
        for number, item in enumerate([*EVERYDAY, *random_documents(1, 330)])
    ]
    for name, part, shards in (("shop-a", products[:250], 2), ("shop-b", products[230:], 1)):
        definition = {"settings": {"number_of_shards": shards}, "aliases": {"shop": {}}}
        shop.named(name).create(part, mappings=MAPPINGS, **definition)
    for key in ("river", "1-3"):
        offer = {"family": {"name": "offer", "parent": key}, "price": 5, "text": "water offer"}
        shop.call("PUT", f"/shop-a/_doc/offer-{key}?routing={key}", offer)
    exact = '{"sku":1.10,"price":1e1,"stock":12345678901234567,"text":"water zorblat \\u00e9"}'
    shop.call("PUT", "/shop-a/_doc/exact", exact)
    for routing in "ab":  # one id on two shards
        shop.call("PUT", f"/shop-a/_doc/twin?routing={routing}", {"text": f"twin water {routing}"})
    shop.enrich(fields=["title", "text", "reviews.body"])
    shop.named("shop-plain").create(products[:20], mappings=MAPPINGS)
    shop.call("POST", "/shop-*/_forcemerge?max_num_segments=1")  # so that scores stand still
    shop.refresh()
    return shop


@contextmanager
def serving(url, *options, **environment):
    """Its URL and its process."""
    with started(
        *SENSERANK, "serve", "--port", 0, "--url", url, *options, **environment
    ) as process:
        lines = []
        while not (found := re.match(r"Serving at (\S+);", "".join(lines[-1:]))):
            lines.append(process.stdout.readline())
            assert lines[-1], lines
        assert send(found[1], "GET", "/_senserank/health").status == 200
        yield found[1], process


_pool = urllib3.PoolManager(maxsize=40, retries=False)


def send(url, method, path, body=None, **headers):
    content = body if body is None or isinstance(body, str | bytes) else json.dumps(body)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return _pool.request(
        method, url + path, body=content, headers={"content-type": "application/json", **named}
    )


def outcome(response):
    return response.headers.get("x-senserank-reason") or response.headers["x-senserank-rescored"]


def words(text="water river money", **options):
    return {"multi_match": {"query": text, "fields": ["title", "text"], **options}}


def hits_of(server, body, path="/shop/_search", **headers):
    response = send(server.url, "POST", path, body, **headers)
    assert response.status == 200, response.data
    return response.json()["hits"]["hits"]


def keys_of(hits):
    return [(hit["_index"], hit.get("_id"), hit.get("_routing")) for hit in hits]
