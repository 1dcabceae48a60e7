"""What `TextClassifier` explains, evaluates, reports and audits."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from bayesift import _core
from bayesift._fitted import Fitted
from bayesift._labels import Labels


class Evidence(NamedTuple):
    """A feature's part in a prediction. It stands at `text[begin:end]`; a column has 0 and 0."""

    feature: str
    weight: float
    begin: int
    end: int


@dataclass(frozen=True)
class Explanation:
    """`bias` plus the weights is the log-odds of `prediction` to `against`, the runner-up."""

    text: str
    prediction: Any
    confidence: float
    against: Any
    bias: float
    evidence: list[Evidence]
    _html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self._html


@dataclass(frozen=True)
class _Page:
    _draw: Callable[[bool], str] = field(repr=False, compare=False)

    def html(self) -> str:
        """One self-contained page."""
        return self._draw(True)

    def save(self, path: str | os.PathLike[str]) -> None:
        _core.write_file(path, self.html())

    def _repr_html_(self) -> str:
        return self._draw(False)


class ClassScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Evaluation(_Page):
    """How well predictions matched labels; docs/evaluation.md defines each figure."""

    rows: int
    accuracy: float
    macro_f1: float
    micro_f1: float
    log_loss: float
    calibration_error: float
    classes: dict[Any, ClassScores]
    # The rows of each (label, prediction) that occurred.
    confusion: dict[tuple[Any, Any], int]
    # The `min_confidence` that reaches `target_precision`, if one was asked for and any does.
    min_confidence: float | None


@dataclass(frozen=True)
class Report(_Page):
    """How many rows were given each label, in all and for each value of `by`."""

    rows: int
    unsure: int
    counts: dict[Any, int]
    groups: dict[str, dict[Any, int]]


class Suspect(NamedTuple):
    """A row, counted from 0, that the other rows would give the label `suggested`."""

    row: int
    label: Any
    suggested: Any
    confidence: float
    text: str


@dataclass(frozen=True)
class Audit:
    """`pandas.DataFrame(audit.suspects)` makes a table of it."""

    # The likeliest mistake first.
    suspects: list[Suspect]
    # Groups of rows that are equal but for their labels.
    conflicts: list[list[int]]


def audit_of(found: _core.Audit, rows: _core.Rows, labels: Labels, tokens: bool | None) -> Audit:
    suspects = found.suspects
    given = labels.decode([rows.label(each.row).strip() for each in suspects]).tolist()
    suggested = labels.decode([each.suggested for each in suspects]).tolist()
    return Audit(
        suspects=[
            Suspect(each.row, label, other, each.confidence, _text_of(rows, each.row, tokens))
            for each, label, other in zip(suspects, given, suggested, strict=True)
        ],
        conflicts=found.conflicts,
    )


def _text_of(rows: _core.Rows, row: int, tokens: bool | None) -> str:
    return rows.text(row).replace("\x1f", " ") if tokens else rows.text(row)


def explanation_of(fitted: Fitted, row: _core.Rows) -> Explanation:
    found, labels = _core.explain(fitted.model, row), fitted.plain_labels
    text = _text_of(row, 0, fitted.takes_tokens)
    return Explanation(
        text=text,
        prediction=labels[found.class_index],
        confidence=found.confidence,
        against=None if found.against is None else labels[found.against],
        bias=found.bias,
        evidence=list(map(Evidence._make, found.evidence_in(text))),
        _html=_core.explanation_html(fitted.model, row),
    )


def evaluation_of(test: _core.Test, decode: Callable[[list[str]], Any]) -> Evaluation:
    found = test.finish()
    labels = decode([each.label for each in found.classes]).tolist()
    scores = (ClassScores(c.precision, c.recall, c.f1, c.support) for c in found.classes)
    return Evaluation(
        _draw=test.html,
        rows=found.rows,
        accuracy=found.accuracy,
        macro_f1=found.macro.f1,
        micro_f1=found.micro.f1,
        log_loss=found.log_loss,
        calibration_error=found.calibration_error,
        classes=dict(zip(labels, scores, strict=True)),
        confusion={(labels[c.actual], labels[c.predicted]): c.rows for c in found.confusion},
        min_confidence=found.threshold,
    )


def report_of(fitted: Fitted, report: _core.Report, group_column: str) -> Report:
    def counts(distribution: _core.Distribution) -> dict[Any, int]:
        return {fitted.plain_labels[each.class_index]: each.rows for each in distribution.classes}

    summary = report.summary()
    return Report(
        _draw=partial(report.html, group_column),
        rows=summary.total.rows,
        unsure=summary.total.unsure,
        counts=counts(summary.total),
        groups={group.value: counts(group.distribution) for group in summary.groups},
    )
