"""Times a job in several ways and beside its fastest peer, taking turns."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache

from benchmarks.harness import Bench, beside, race
from benchmarks.peers import FastText, VowpalWabbit
from benchmarks.ways import WAYS, Job
from benchmarks.workloads import IMDB, Workload

TEXT_KINDS = ["multinomial", "complement", "bernoulli", "auto", "nbsvm"]
MAIN_KINDS = ["multinomial", "auto", "nbsvm"]
MAIN_VERBS = ["train", "predict"]
LIBRARY_VERBS = ["evaluate", "explain", "update", "forget", "merge", "compact", "audit"]
"""What C++ and Python can do besides the main verbs."""
# The verbs that each interface but the command has.
INTERFACES = {
    "C++": MAIN_VERBS + LIBRARY_VERBS,
    "Python": MAIN_VERBS + LIBRARY_VERBS,
    "HTTP": ["predict", "explain"],
}

Rival = VowpalWabbit | FastText


@dataclass(frozen=True)
class Contest:
    seconds: dict[str, float]
    """For each way that took part, and for "peer" if there is one."""
    peer: Rival | None

    def lead(self, way: str = "command") -> float:
        return self.seconds["peer"] / self.seconds[way]

    def cell(self, way: str = "command") -> str:
        return beside(self.seconds[way], self.seconds.get("peer"))


def peer_ngrams(job: Job) -> int:
    """The longest phrases that a peer needs to come near the accuracy of the job's kind."""
    if job.kind == "nbsvm" and job.verb == "train":
        return 3
    return 2 if job.kind in ("auto", "nbsvm") else 1


def vowpal_wabbit(ngrams: int, workload: Workload) -> VowpalWabbit:
    """Its table of hashes is sized for the data, as setting up a large one takes it long."""
    return VowpalWabbit(ngrams, 24 if workload.large and ngrams > 1 else 18)


@cache
def fastest_peer(bench: Bench, verb: str, ngrams: int, workload: Workload) -> Rival | None:
    first = vowpal_wabbit(ngrams, workload)
    rivals: list[Rival] = [first]
    # On large data of two classes fastText takes several times as long as Vowpal Wabbit.
    if bench.slow_peers and not (workload.large and workload.classes == 2):
        rivals.append(FastText(f"-wordNgrams {ngrams} -dim 10 -bucket {2 ** min(first.bits, 21)}"))
    rivals = [rival for rival in rivals if verb in rival.verbs]
    if len(rivals) < 2:
        return next(iter(rivals), None)
    name = workload.name_for_peers(bench)
    return min(rivals, key=lambda rival: rival.timer(bench, name, verb)())


def ways_of(job: Job) -> list[str]:
    """All the ways in which some table shows the job."""
    ways, is_main = ["command"], job.verb in MAIN_VERBS and job.kind in MAIN_KINDS
    if is_main:
        ways.append("one thread")
    if (is_main and job.kind != "nbsvm") or (job.kind == "auto" and job.workload == IMDB):
        ways += [way for way, verbs in INTERFACES.items() if job.verb in verbs]
    return ways


@cache
def contest(bench: Bench, job: Job) -> Contest:
    """Each job is timed once in a run, however many tables show it."""
    peer, ways = fastest_peer(bench, job.verb, peer_ngrams(job), job.workload), ways_of(job)
    with ExitStack() as stack:
        timers = {way: stack.enter_context(WAYS[way](bench, job)) for way in ways}
        if peer:
            timers["peer"] = peer.timer(bench, job.workload.name_for_peers(bench), job.verb)
        os.sync()  # Or saving a model would wait for the files that were just prepared.
        return Contest(race(timers, budget=0.6), peer)
