import csv

import pytest


@pytest.fixture(scope="session")
def examples(reviews):
    """The texts and labels of the bundled reviews, as tuples."""
    with reviews.open(newline="", encoding="utf-8") as file:
        rows = [(row["review"], row["sentiment"]) for row in csv.DictReader(file)]
    return tuple(zip(*rows, strict=True))
