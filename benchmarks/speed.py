"""senserank's speed beside its peers, as ratios from one run on the local stack."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import cores
import indexing
import latency
import scale
import soak
import uses
import width
from bench import Bench
from opensearchpy import OpenSearch
from suite import print_table

import senserank

PARTS = {part.__name__: part for part in (latency, indexing, width, uses, scale, cores, soak)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments, url = parser.parse_args(), senserank.up()
    with TemporaryDirectory() as scratch:
        bench = Bench(arguments.data, Path(scratch), url, OpenSearch(url, timeout=600))
        for part in map(PARTS.__getitem__, arguments.only):
            try:
                print_table(part.HEADER, part.rows(bench))
            finally:
                bench.delete()


if __name__ == "__main__":
    main()
