"""Runs plans through the stages. An audit has one plan, and a comparison one per candidate.

    plan     options and data -> `Plan`
    fit      `Plan` -> `Tally`
    judge    `Tally` -> `Judgement`
    report   `Judgement` and findings -> `Audit`, with its sentences and pages

Fitting and judging take turns, because a mutant gets more repeats only while it is undecided.
"""

import math
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from os import fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import sklearn

from fairmut.auditing.fit import counting, handover, hints, job, pilot
from fairmut.auditing.fit.fits import Counted, Fits
from fairmut.auditing.fit.pilot import Behaviour
from fairmut.auditing.judge import effects
from fairmut.auditing.judge.judgement import Judgement
from fairmut.auditing.plan.decisions import Recorded
from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.plan.settings import settings_of
from fairmut.auditing.report import sentences
from fairmut.auditing.result import Audit
from fairmut.auditing.tally import REPEATS
from fairmut.checks import evidence
from fairmut.data.dataset import in_words
from fairmut.data.selection import Mask
from fairmut.engine import forecast
from fairmut.engine.runner import Workers
from fairmut.engine.store import Store
from fairmut.engine.training import Trainer
from fairmut.errors import RunError
from fairmut.findings import Finding

FEWEST_REPEATS = 2
"""Of the baseline, however little time there is. One alone has no interval."""
BATCH = 4
"""Against the clock, so many mutants are trained at a time, so that few are left half done."""
GRACE = 20
"""So many seconds after the deadline, a fit that still runs is ended."""


def deadline(minutes: float | None) -> float:
    return math.inf if minutes is None else time.monotonic() + 60 * minutes


class Run(NamedTuple):
    audit: Audit
    judgement: Judgement
    decisions: Any
    """For a comparison on a fixed test set: those of the baseline's first fit, row by row."""


def run(plans: Sequence[Plan], until: float) -> list[Run]:
    """The plans share the time `until` the deadline, and the columns that their faults strike."""
    for warning in sentences.write(own for own in plans[0].findings if own.kind == "edited_labels"):
        warnings.warn(warning, stacklevel=4)

    with ExitStack() as stack:
        trainers = [stack.enter_context(trainer_for(plan)) for plan in plans]
        behaviours = []
        for plan, trainer in zip(plans, trainers, strict=True):
            trainer.workers.cut_off = _cut_off(until)
            behaviours.append(pilot.behaviour_of(plan, trainer.workers))
        if reliances := [own.reliance for own in behaviours if own.reliance is not None]:
            plans = [plan.with_columns_chosen(reliances) for plan in plans]

        results = []
        for place, plan in enumerate(plans):
            plan.require_a_tolerated_fault()
            behaviour = behaviours[place]
            learner = replace(plan.learner, draws_rows=behaviour.draws_rows)
            rows = replace(plan.rows, unscored=behaviour.unscored)
            fits = Fits(replace(plan, learner=learner, rows=rows), trainers[place])
            own_deadline = _share_of_time(until, 1 / (len(plans) - place))
            trainers[place].workers.cut_off = _cut_off(own_deadline)
            _train(fits, behaviour, own_deadline)
            judgement = _judge(fits, behaviour)
            pairs_rows = len(plans) > 1 and plan.rows.splits.is_fixed
            decisions = fits.first_decisions() if pairs_rows else None
            findings = [*behaviour.findings, *judgement.findings, *fits.findings()]
            results.append(Run(_report(fits, judgement, findings), judgement, decisions))
    return results


def judge(given: Recorded) -> Run:
    """Decisions that are recorded already need only to be counted."""
    counts = counting.of_recorded(given)
    tally = counting.tally(counts, None, given.decisions)
    judgement = Judgement(tally, given.plan.options.criteria)
    accepted = given.decisions[: len(given.plan.rows.data)] == 1
    result = _report(counts, judgement, list(judgement.findings), accepted)
    return Run(result, judgement, given.decisions)


@contextmanager
def trainer_for(plan: Plan) -> Iterator[Trainer]:
    """With workers, and a store in the folder `out` or else in a temporary one."""
    options = plan.options
    with (
        TemporaryDirectory() if options.out is None else nullcontext(fspath(options.out)) as folder,
        Workers(
            lambda: plan.rows.everyone, n_jobs=options.n_jobs, scheduler=options.scheduler
        ) as pool,
    ):
        Path(folder).mkdir(parents=True, exist_ok=True)
        pool.callback(job.forget)
        yield Trainer(pool, Store(Path(folder, "scores.csv")), plan.checksum)


def _train(fits: Fits, behaviour: Behaviour, until: float) -> None:
    """Train the baseline. Then give the mutants more and more repeats, until each is settled."""
    plan = fits.plan
    criteria = plan.options.criteria
    distinct_scores = behaviour.distinct_scores(plan.rows.data, plan.groups.sides)
    checkpoints = effects.checkpoints(criteria.metric, criteria.margin, distinct_scores)
    fits.pass_over_stale_fits(checkpoints[-1])
    fits.train_baseline(FEWEST_REPEATS)
    if len(fits.baseline) < FEWEST_REPEATS:
        raise RunError(hints.TOO_SLOW)
    if plan.options.progress:
        _announce(plan, fits.baseline["seconds"].min(), checkpoints)

    # Against the clock, the baseline leaves two thirds of the time to the mutants.
    fits.train_baseline(REPEATS, _share_of_time(until, 1 / 3 if plan.mutants else 1))

    unsettled = list(range(len(plan.mutants)))
    for repeats in checkpoints:
        if not unsettled:
            break
        fits.train_baseline(repeats, until)
        if len(fits.baseline) < repeats:  # the time is up
            break
        for batch in _batches(unsettled, plan, until):
            fits.train_mutants(batch, repeats, until)
        so_far = _judge(fits, behaviour)
        unsettled = [place for place in unsettled if not so_far.is_settled(place)]
    # Any time that the mutants have left goes to a baseline that was cut short.
    fits.train_baseline(REPEATS, until)


def _judge(fits: Fits, behaviour: Behaviour) -> Judgement:
    return Judgement(counting.tally(fits, behaviour), fits.plan.options.criteria)


def _report(fits: Counted, judgement: Judgement, findings: list[Finding], *secrets: Mask) -> Audit:
    """A recheck must not give the `secrets` away."""
    plan = fits.plan
    has_a_model = plan.model is not None
    training = plan.rows.training
    findings = [*plan.findings, *findings]
    (sides,) = plan.groups.sides.pairs
    favourable = in_words(training, training.target, training.favourable)
    if training.target not in training.names:
        favourable = f"{training.target}: {favourable}"
    draw = partial(plan.sample.enlarged, importance=judgement.importance(), secrets=secrets)
    # A group that is beyond the limit, or probably is, leads the summary.
    findings.sort(key=lambda found: found.kind not in ("groups_beyond", "groups_probably_beyond"))
    return Audit(
        table=judgement.table,
        baseline=judgement.baseline,
        groups=judgement.tally.values,
        gaps=judgement.gaps,
        effects=judgement.effects,
        scores=fits.table,
        evidence=evidence.table(training, plan.rows.hidden) if has_a_model else evidence.none(),
        notes=sentences.write(findings, "note"),
        doubts=sentences.write(findings, "doubt"),
        objections=sentences.write(findings, "objection"),
        settings=settings_of(plan),
        meanings={mutant.fault: mutant.meaning for mutant in plan.mutants},
        true_scores=judgement.true_scores,
        wrong_labels=plan.sample.wrong_labels(),
        _criteria=judgement.criteria,
        _tipping=judgement.tipping_point,
        _findings=findings,
        _gated=judgement.gated,
        _sides=(sides.label, sides.reference),
        _flips_labels={own.key["fault"] for own in judgement.tally.mutants if own.flipped},
        _pools_values=judgement.tally.pools_values,
        _favourable=favourable,
        _invocation=plan.options.invocation,
        _draw=draw if judgement.tally.has_labels else None,
        _train=partial(handover.final_model, plan, sklearn.get_config()) if has_a_model else None,
    )


def _cut_off(until: float) -> float:
    return max(until, time.monotonic()) + GRACE


def _share_of_time(until: float, share: float) -> float:
    """The moment by which this share of the remaining time has passed."""
    now = time.monotonic()
    return now + (until - now) * share


def _batches(places: list[int], plan: Plan, until: float) -> Iterator[list[int]]:
    """All at once. Against the clock, first those that the gate needs, then the strongest."""
    if until == math.inf:
        yield places
        return

    def urgency(place: int) -> tuple[bool, float]:
        rate = plan.mutants[place].rate
        return plan.options.criteria.tolerates(rate), rate or 1

    waiting = sorted(places, key=urgency, reverse=True)
    for start in range(0, len(waiting), BATCH):
        if time.monotonic() < until:
            yield waiting[start : start + BATCH]


def _announce(plan: Plan, seconds: float, checkpoints: tuple[int, ...]) -> None:
    mutants = len(plan.mutants)
    fewest = REPEATS + checkpoints[0] * mutants
    most = (1 + mutants) * checkpoints[-1] if mutants else REPEATS
    processes = forecast.processes(plan.options.n_jobs)
    shortest, longest = (fits * seconds / processes for fits in (fewest, most))
    span = " to ".join(dict.fromkeys(map(forecast.duration, [shortest, longest])))
    where = "" if plan.options.scheduler else f" in {processes} process(es)"
    count = " to ".join(dict.fromkeys(f"{fits:,}" for fits in (fewest, most)))
    advice = " --max-minutes sets a limit." if longest > forecast.LONG else ""
    print(
        f"One fit takes about {seconds:.2g} s. The audit needs {count} fits, "
        f"which may take {span}{where}.{advice}",
        file=sys.stderr,
    )
