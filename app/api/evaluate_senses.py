"""`senserank.evaluate_senses`, the Python form of the command `evaluate senses`."""

from pathlib import Path

from senserank.evaluation import all_words, senses
from senserank.indexer.readers.corpus import PathName
from senserank.semantics.errors import InputError


def evaluate_senses(
    data: PathName, gold: PathName | None = None, *, keys_out: PathName | None = None
) -> senses.SenseEvaluation:
    """Choose the sense of each word of an all-words task, and score the choices.

    :param data: The task's XML file.
    :param gold: The file of right keys. Default: the key file beside `data`, if there is one.
    :param keys_out: A file to write `instance-id sense-key` lines to.
    :return: The chosen senses and, if there are gold keys, their accuracy.
    """
    gold_file = Path(gold) if gold else all_words.gold_beside(Path(data))
    documents = all_words.read_task(Path(data))
    keys = all_words.read_keys(gold_file) if gold_file else None
    out = None if keys_out is None else Path(keys_out)
    if out and out.exists() and any(out.samefile(path) for path in (data, gold_file) if path):
        raise InputError(f"{out} is an input; name another file for the keys")
    evaluation = senses.evaluate(documents, keys)
    if out:
        out.write_text("".join(f"{line}\n" for line in evaluation.key_lines()), "utf-8")
    return evaluation
