"""A later run of `index` neither doubles the documents of an earlier one nor replaces others."""

import json
import shutil

import pytest

import senserank

STOCK = "ID,title,text\n1,Desk lamp,A brass lamp\n2,Wool rug,Hand woven\n3,Oak table,Seats six\n"
EDITED = STOCK.replace("Hand woven", "Machine made") + "4,Stool,Three legs\n"
OTHER = "id,title,text\n1,Hamlet,A tragedy\n2,Emma,Her novel\n"


@pytest.fixture
def load(live):
    """Indexes an input, and returns the texts that the index then has, by id."""

    def index(path, **options):
        senserank.index(path, live.name, url=live.url, **options)
        hits = live.call("POST", "_search", {"size": 100})["hits"]["hits"]
        return {hit["_id"]: hit["_source"]["text"] for hit in hits}

    return index


def test_an_id_column_gives_the_ids_so_an_edited_file_replaces_its_rows(load, saved):
    assert load(saved("stock.csv", STOCK)).keys() == {"1", "2", "3"}
    stored = load(saved("stock-2.csv", EDITED))
    assert (len(stored), stored["2"]) == (4, "Machine made")
    assert load(saved("stock.csv", OTHER))["1"] == "A tragedy"


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_index_with_ids_from_the_content_gains_no_duplicates(load, saved, form):
    def file_of(table):
        rows = [line.split(",") for line in table.splitlines()[1:]]
        lines = (
            json.dumps({"id": int(n), "title": title, "text": text}) for n, title, text in rows
        )
        return saved(f"stock.{form}", table if form == "csv" else "\n".join(lines))

    before = load(file_of(STOCK), id_field="_id")
    assert load(file_of(STOCK)) == before
    for _ in range(2):
        after = load(file_of(EDITED))
        assert after.keys() == {*before, "4"}
        assert sorted(after.values()) == ["A brass lamp", "Machine made", "Seats six", "Three legs"]


def test_a_bulk_file_gains_no_duplicates_either(load, saved):
    before = load([{"text": "A brass lamp"}])
    assert load(saved("a.ndjson", '{"index": {"_id": "1"}}\n{"text": "A brass lamp"}\n')) == before


def test_repeated_values_are_refused_before_anything_is_written(load, live, saved):
    paths = [saved("a.csv", STOCK), saved("b.csv", OTHER)]
    with pytest.raises(senserank.InputError, match=r"have the id '1'.*--id-field"):
        load(paths)
    assert live.raw("GET", "")[0] == 404
    assert len(load(paths, id_field="_id")) == 5


@pytest.mark.parametrize("first_field", [None, "_id"])
def test_another_table_that_also_counts_from_1_replaces_nothing(load, saved, first_field):
    load(saved("a.csv", STOCK), id_field=first_field)
    with pytest.raises(senserank.InputError, match=r"quite another document.*--id-field"):
        load(saved("b.csv", OTHER))
    assert len(load(saved("b.csv", OTHER), id_field="_id")) == 5


def test_a_folder_of_the_same_name_replaces_nothing(load, saved, tmp_path):
    old, new = (saved(f"{year}/reports/summary.md", f"In {year}").parent for year in (2025, 2026))
    assert load(old) == {"reports/summary.md": "In 2025"}
    for path in (new, new / "summary.md"):
        with pytest.raises(senserank.InputError, match=r"would replace.*2025.*--folder-name"):
            load(path)
    load(new, folder_name="2026/reports")
    for folder in (old, new):
        (folder / "summary.md").write_text(f"Edited {folder.parent.name}")
        stored = load(folder)
    assert stored == {"reports/summary.md": "Edited 2025", "2026/reports/summary.md": "Edited 2026"}


def test_a_folder_that_was_moved_keeps_its_ids(load, saved, tmp_path):
    before = load(saved("a/notes/one.rst", "First").parent)
    moved = shutil.move(tmp_path / "a", tmp_path / "b") / "notes"
    assert load(moved) == before
    (moved / "one.rst").write_text("Second")
    assert load(moved, folder_name="notes") == {"notes/one.rst": "Second"}
    (moved / "one.rst").write_text("Third")
    assert load(moved) == {"notes/one.rst": "Third"}


def test_folders_of_one_name_in_one_run_get_longer_names(load, saved):
    folders = [saved(f"{year}/reports/a.md", f"In {year}").parent for year in (2025, 2026)]
    assert (
        load(folders).keys()
        == load(folders[1]).keys()
        == {f"{y}/reports/a.md" for y in (2025, 2026)}
    )


def test_a_row_of_totals_is_reported_and_is_no_failure(run_on_cluster, live, saved):
    outcome = run_on_cluster("index", saved("a.csv", f"{STOCK}Total,,3\n"), "--index", live.name)
    assert (outcome.status, live.count()) == (0, 3)
    assert "line 5: left out a row of totals" in outcome.err
    assert "1 left out" in outcome.out
