"""`senserank.plan_enrich`, the Python form of the command `enrich --dry-run`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.indexer.field_checks import no_text
from senserank.indexer.jobs import status
from senserank.indexer.jobs.enrich import EnrichJob, EnrichOptions

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def plan_enrich(
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    language: str | None = None,
    encoder: str | None = None,
    refit: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> status.EnrichPlan:
    """Estimate the work and the disk that `enrich` would need.

    It writes nothing, and refuses whatever `enrich` would refuse.

    :param index: The name of an index, alias or data stream.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param language: The language of the text, as a name or an ISO 639 code. Default: that which was
        chosen before, else that of the fields' analyzer, else that of a sample of the documents.
    :param encoder: An ONNX encoder, as a folder or a name on Hugging Face, whose vectors add a
        signal; or "none". Default: that which was chosen before, else none.
    :param refit: Whether to fit a new model, which is also how to change the fields.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The number of profiles to write, and the bytes that they would take.
    """
    options = EnrichOptions(fields, pwf_fields, refit, language=language, encoder=encoder)
    job = EnrichJob(connect(client, url), index, options)
    texts = status.drawn_texts(job.cluster, job.states, job.fields)
    if job.must_fit and not any(map(any, texts)):
        raise no_text(index, job.fields, job.states)
    return status.plan(
        job.store, job.states, job.records, texts, job.encoder, fits_model=job.must_fit
    )
