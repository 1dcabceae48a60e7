"""Slices through the verbs, kinds, interfaces and data, each cell beside its fastest peer."""

from collections.abc import Iterator, Sequence

from benchmarks import columns
from benchmarks.contests import (
    INTERFACES,
    LIBRARY_VERBS,
    MAIN_KINDS,
    MAIN_VERBS,
    TEXT_KINDS,
    contest,
)
from benchmarks.harness import Bench, Table, duration, ratio
from benchmarks.ways import Job
from benchmarks.workloads import IMDB, WORKLOADS, Workload

OTHER_VERBS = [*LIBRARY_VERBS, "inspect", "tokenize", "predict --reasons"]
WORST = 10


def chosen_workloads(bench: Bench) -> list[Workload]:
    return [each for each in WORKLOADS if bench.chosen([each.source])]


def applies(verb: str, kind: str) -> bool:
    return kind == "auto" or verb not in ("audit", "tokenize")


class Sheet:
    """Makes the cells, and remembers each that has a peer."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.workloads = chosen_workloads(bench)
        self.header = ["", *(workload.title for workload in self.workloads)]
        self.leads: dict[tuple[Job, str], float] = {}

    def cell(self, job: Job, way: str = "command") -> str:
        result = contest(self.bench, job)
        if result.peer:
            self.leads[job, way] = result.lead(way)
        return result.cell(way)

    def across_data(self, title: str, verb: str, kind: str, way: str = "command") -> Sequence[str]:
        return [title, *(self.cell(Job(verb, kind, each), way) for each in self.workloads)]

    def kinds(self) -> Table:
        rows = [
            self.across_data(f"{verb} `{kind}`", verb, kind)
            for verb in MAIN_VERBS
            for kind in TEXT_KINDS
        ]
        note = (
            "In brackets, here and below: how many times as fast as the faster of Vowpal Wabbit "
            "and fastText. They get words beside the textbook kinds, pairs beside `auto` and "
            "`nbsvm`, and triples beside training `nbsvm`; and Chinese and Thai with a space after "
            "each character. 10 × IMDB is generated. The tweets are German, 20 classes "
            "is 20newsgroups and 77 is banking77. The sets of short texts predict 50,000 rows."
        )
        return Table("The command: training and predicting", self.header, rows, note)

    def verbs(self) -> Table:
        rows = [self.across_data(f"`{verb}`", verb, "auto") for verb in OTHER_VERBS]
        note = (
            "`explain`, `update` and `forget` take up to 100 rows, and `merge` two halves. The "
            "peer of `explain` is Vowpal Wabbit's `--audit`. A cell without brackets has no peer."
        )
        return Table("The command: other verbs, with the default kind", self.header, rows, note)

    def verbs_by_kind(self) -> Table:
        kinds = [kind for kind in TEXT_KINDS if kind != "auto"]
        rows = [
            [
                f"`{verb}`",
                *(
                    self.cell(Job(verb, kind, IMDB)) if applies(verb, kind) else ""
                    for kind in kinds
                ),
            ]
            for verb in OTHER_VERBS
            if applies(verb, "multinomial")
        ]
        header = ["", *(f"`{kind}`" for kind in kinds)]
        return Table("The command: other verbs and kinds, on IMDB", header, rows)

    def interfaces(self) -> Table:
        rows = [
            self.across_data(f"{way}: {verb} `{kind}`", verb, kind, way)
            for way, verbs in INTERFACES.items()
            for verb in MAIN_VERBS
            if verb in verbs
            for kind in ["multinomial", "auto"]
        ]
        note = (
            "Our rows and model are in memory; the peer still uses files, its fastest way. HTTP is "
            "one client that sends 5,000 texts a request."
        )
        return Table("C++, Python and HTTP: training and predicting", self.header, rows, note)

    def verbs_by_interface(self) -> Table:
        verbs = LIBRARY_VERBS
        seconds = {verb: contest(self.bench, Job(verb, "auto", IMDB)).seconds for verb in verbs}
        rows = [
            [way, *(duration(seconds[verb][way]) if verb in has else "" for verb in verbs)]
            for way, has in INTERFACES.items()
        ]
        title = "C++, Python and HTTP: other verbs, with the default kind on IMDB"
        return Table(title, ["", *verbs], rows)

    def threads(self) -> Table:
        def cell(job: Job) -> str:
            seconds = contest(self.bench, job).seconds
            one = seconds["one thread"]
            return f"{duration(one)} ({ratio(one, seconds['command'])})"

        rows = [
            [f"{verb} `{kind}`", *(cell(Job(verb, kind, each)) for each in self.workloads)]
            for verb in MAIN_VERBS
            for kind in MAIN_KINDS
        ]
        note = "In brackets: how many times as fast all threads are."
        return Table("The command on one thread", self.header, rows, note)

    def worst(self) -> Table:
        rows = []
        for job, way in sorted(self.leads, key=self.leads.__getitem__)[:WORST]:
            result = contest(self.bench, job)
            peer = str(result.peer).partition(",")[0]
            rows.append([f"{way}: {job}", result.cell(way), peer, duration(result.seconds["peer"])])
        ahead = sum(lead >= 2 for lead in self.leads.values())
        note = (
            f"Of the {len(self.leads)} cells above with a peer, {ahead} are at least twice as fast."
        )
        return Table("The worst cells", ["", "bayesift", "peer", "its time"], rows, note)


def run(bench: Bench) -> Iterator[Table]:
    sheet = Sheet(bench)
    tables = [sheet.kinds, sheet.verbs, sheet.verbs_by_kind, sheet.interfaces]
    for table in [*tables, sheet.verbs_by_interface, sheet.worst, sheet.threads]:
        yield table()
    yield columns.table(bench)
