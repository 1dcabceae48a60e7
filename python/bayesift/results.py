"""What `TextClassifier` explains, evaluates, reports and audits."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from bayesift import _core
from bayesift._fitted import Fitted
from bayesift._labels import Labels

if TYPE_CHECKING:
    import pandas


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
    # The files whose rows the page quotes.
    _sources: frozenset[str] = field(repr=False, compare=False)

    def html(self) -> str:
        """One self-contained page."""
        return self._draw(True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page. It is no more readable than any file that its rows came from."""
        _core.write_file(path, self.html(), list(self._sources))

    def _repr_html_(self) -> str:
        return self._draw(False)


class ClassScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    support: int


class Threshold(NamedTuple):
    """What comes of `predict(X, threshold={label: threshold})` for that label."""

    label: Any
    threshold: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Evaluation(_Page):
    """How well predictions matched labels; docs/evaluation.md defines each figure."""

    rows: int
    accuracy: float
    # The accuracy of always giving the commonest label.
    baseline: float
    macro_f1: float
    micro_f1: float
    log_loss: float
    calibration_error: float
    classes: dict[Any, ClassScores]
    # The rows of each (label, prediction) that occurred.
    confusion: dict[tuple[Any, Any], int]
    # The `min_confidence` that reaches `target_precision`, if one was asked for and any does.
    min_confidence: float | None
    # With `for_label`, the threshold that reaches its target, if any does, and the others.
    target: Threshold | None
    label_curve: list[Threshold] = field(repr=False)
    # That the model is no better than the baseline, or that it rarely finds a label.
    warnings: list[str]

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each label, with its scores."""
        records = ((label, *scores) for label, scores in self.classes.items())
        return _frame(records, ["label", *ClassScores._fields])


class Share(NamedTuple):
    """The share of the rows with text that truly have a label, with its 95% interval, and the rows
    that were given the label, with their share. Without an estimate, the first three are None."""

    estimate: float | None
    low: float | None
    high: float | None
    rows: int
    share: float


class Group(NamedTuple):
    """The rows that have `values` in the columns `by`."""

    values: tuple[str, ...]
    shares: dict[Any, Share]
    rows: int
    blank: int
    unsure: int
    mean: float | None
    unlike_training: bool


@dataclass(frozen=True)
class Report(_Page):
    """How common each label is, in all and for each value of `by`. See docs/reports.md."""

    shares: dict[Any, Share]
    # That the mix has moved, that the texts are unlike training's, or why there are no estimates.
    notes: list[str]
    rows: int
    blank: int
    unsure: int
    # The mean rating, if the labels are such as stars.
    mean: float | None
    unlike_training: bool
    # The rows given each label, in all and in each group.
    counts: dict[Any, int]
    groups: dict[str, dict[Any, int]] = field(repr=False)
    # The same groups with their estimates, the columns that made them, and the period of any dates.
    group_shares: dict[str, Group] = field(repr=False)
    by: list[str]
    every: str | None

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each label or, with `by`, for each label of each group."""
        own = ["label", *Share._fields, "all_rows", "blank", "unsure"]
        whole = Group((), self.shares, self.rows, self.blank, self.unsure, None, False)
        records = (
            (*group.values, label, *share, group.rows, group.blank, group.unsure)
            for group in (self.group_shares.values() if self.by else [whole])
            for label, share in (group.shares or {None: Share(None, None, None, 0, 0)}).items()
        )
        names = [f"input_{name}" if name in own else name for name in self.by]
        return _frame(records, [*names, *own])


class Suspect(NamedTuple):
    """A row, counted from 0, that the other rows would give the label `suggested`."""

    row: int
    label: Any
    suggested: Any
    confidence: float
    text: str


@dataclass(frozen=True)
class Audit:
    """The rows whose labels look wrong."""

    # The likeliest mistake first.
    suspects: list[Suspect]
    # Groups of rows that are equal but for their labels.
    conflicts: list[list[int]]

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each suspect."""
        return _frame(self.suspects, Suspect._fields)


def _frame(records: Iterable[Sequence[Any]], columns: Sequence[str]) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_frame() needs pandas: pip install pandas") from error
    return pandas.DataFrame(list(records), columns=list(columns))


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


def evaluation_of(
    test: _core.Test, decode: Callable[[list[str]], Any], for_label: Any, sources: frozenset[str]
) -> Evaluation:
    found = test.finish()
    labels = decode([each.label for each in found.classes]).tolist()
    scores = (ClassScores(c.precision, c.recall, c.f1, c.support) for c in found.classes)

    def threshold(point: _core.CurvePoint) -> Threshold:
        return Threshold(for_label, point.threshold, point.precision, point.recall)

    curve = found.for_label
    return Evaluation(
        _draw=test.html,
        _sources=sources,
        rows=found.rows,
        accuracy=found.accuracy,
        baseline=found.baseline,
        macro_f1=found.macro.f1,
        micro_f1=found.micro.f1,
        log_loss=found.log_loss,
        calibration_error=found.calibration_error,
        classes=dict(zip(labels, scores, strict=True)),
        confusion={(labels[c.actual], labels[c.predicted]): c.rows for c in found.confusion},
        min_confidence=found.threshold,
        target=threshold(curve.target) if curve and curve.target else None,
        label_curve=list(map(threshold, curve.points)) if curve else [],
        warnings=found.warnings,
    )


def report_of(fitted: Fitted, report: _core.Report, sources: frozenset[str]) -> Report:
    def share_of(label: _core.LabelShare) -> Share:
        if (estimate := label.estimate) is None:
            return Share(None, None, None, label.rows, label.share)
        return Share(estimate.share, estimate.low, estimate.high, label.rows, label.share)

    def group_of(values: Sequence[str], found: _core.Distribution) -> Group:
        shares = {fitted.plain_labels[each.class_index]: share_of(each) for each in found.classes}
        counts = found.rows, found.blank, found.unsure
        return Group(tuple(values), shares, *counts, found.mean, found.unlike_training)

    summary = report.summary()
    whole = group_of((), summary.total)
    groups = {group.value: group_of(group.values, group.distribution) for group in summary.groups}
    return Report(
        _draw=report.html,
        _sources=sources,
        shares=whole.shares,
        notes=summary.notes(),
        rows=whole.rows,
        blank=whole.blank,
        unsure=whole.unsure,
        mean=whole.mean,
        unlike_training=whole.unlike_training,
        counts={label: share.rows for label, share in whole.shares.items()},
        groups={
            value: {label: share.rows for label, share in group.shares.items() if share.rows}
            for value, group in groups.items()
        },
        group_shares=groups,
        by=summary.by,
        every=summary.every,
    )
