"""Reads a whole input into memory, for the commands that need no cluster."""

import logging
from pathlib import Path

from senserank.indexer.readers.corpus import Document, Input, open_corpus
from senserank.indexer.readers.records import MAX_CHARACTERS, TOO_LONG, Problem, ReadOptions
from senserank.indexer.readers.text_stream import check_utf_8, open_text
from senserank.indexer.sampler import Sampler
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError
from senserank.semantics.profiles import Sample, Text
from senserank.semantics.similarity.feature_selection import Training

log = logging.getLogger(__name__)

MAX_DOCUMENTS = 100_000
MAX_TOTAL_CHARACTERS = 200_000_000
_MAX_SHOWN_FIELDS = 10


def read_documents(
    given: Input, fields: Fields, id_field: str = "_id", limit: int = MAX_DOCUMENTS
) -> dict[str, Document]:
    """Read all the documents, keyed by id or, where one has no id, by its line number.

    A bad line raises InputError, since leaving it out would change the results for the others.
    """
    documents: dict[str, Document] = {}
    characters = 0
    with open_corpus(given) as corpus:
        for item in corpus.read(ReadOptions(fields.names, id_field)):
            if isinstance(item, Problem):
                if not item.is_left_out:
                    raise InputError(str(item))
                log.warning("%s", item)
                continue
            key = item.id if item.has_own_id else item.place.rpartition(" ")[2]
            if key in documents:
                raise InputError(f"{item.place}: an earlier document has the id {key!r}")
            documents[key] = item
            characters += item.size
            if len(documents) > limit or characters > MAX_TOTAL_CHARACTERS:
                raise InputError(
                    f"{item.place}: the limit is {limit:,} documents "
                    f"and {MAX_TOTAL_CHARACTERS:,} characters"
                )
    if not documents:
        raise InputError("the input is empty")
    if id_field != "_id" and not any(document.has_own_id for document in documents.values()):
        raise InputError(f"no document has an id in {id_field!r}; see --id-field")
    if not any(fields.text_of(document.source).size for document in documents.values()):
        found = ", ".join(list(next(iter(documents.values())).source)[:_MAX_SHOWN_FIELDS])
        raise InputError(
            f"no document has text in {' or '.join(fields.names)}; "
            f"name the text fields with --fields (found: {found})"
        )
    return documents


def read_texts(
    given: Input, fields: Fields, id_field: str = "_id", limit: int = MAX_DOCUMENTS
) -> dict[str, Text]:
    """Read the text of all the documents, keyed as by `read_documents`."""
    documents = read_documents(given, fields, id_field, limit)
    return {key: fields.text_of(document.source) for key, document in documents.items()}


def read_labelled(given: Input, fields: Fields, label_field: str) -> Training:
    """Read the text and the label of each document. A missing label raises InputError."""
    documents = read_documents(given, fields).values()
    label_fields = Fields((label_field,), ())
    labels = [label_fields.text_of(document.source).body for document in documents]
    for document, label in zip(documents, labels, strict=True):
        if not label:
            raise InputError(f"{document.place}: no {label_field!r}; see --label-field")
    return Training([fields.text_of(document.source) for document in documents], labels)


def read_whole(path: Path) -> str:
    """Read a whole file as one text."""
    with open_text(path) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is {TOO_LONG}")
    check_utf_8(text, str(path))
    return text


def sample_of(texts: list[Text]) -> Sample:
    """Draw the sample of the texts that a model is fitted on."""
    sampler = Sampler()
    for number, text in enumerate(texts):
        sampler.offer(str(number), text)
    return sampler.sample()
