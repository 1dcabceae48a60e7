"""A few model-written and model-labelled tickets, and ways to write them down."""

import csv
import io
import json

TROUBLES = {
    "billing": ["my invoice shows a double charge", "please refund the extra payment, thanks"],
    "login": ["my password no longer works", "I am locked out of my café's account"],
    "delivery": ["the parcel has not arrived", 'tracking says "lost", which worries me'],
}
NAMES = list(TROUBLES)
TIMES = ["since Monday", "again this morning", "for a week now", "as of today"]

# Each is a text and its label.
TICKETS = [
    (f"{TROUBLES[name][n]} {time}", name) for time in TIMES for n in (0, 1) for name in NAMES
]
# Each is a text and its labels: one and two by turns.
TAGGED = [
    (text, [name]) if row % 2 == 0 else (f"{text} and {other[0]}", [name, other[1]])
    for row, ((text, name), other) in enumerate(
        zip(TICKETS, TICKETS[1:] + TICKETS[:1], strict=True)
    )
]


def table(*rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **({"lineterminator": "\n"} | dialect)).writerows(rows)
    return out.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def bits(labels):
    return [int(name in labels) for name in NAMES]
