"""The opening page's paragraphs, in words that the page itself introduces."""

from compendium.analysis import (
    chance,
    claims,
    editing,
    group_repair,
    other_streams,
    relabel,
    scoreboard,
    stream_claims,
)
from compendium.analysis.names import name
from compendium.analysis.stored import Stored
from compendium.analysis.verdicts import FALLS, HOLDS, STANDS, Claim
from fairmut.auditing.report.notation import number
from fairmut.studies import Results
from fairmut.studies.protocols.relabel import BUDGET
from fairmut.studies.protocols.thesis import DATASETS

STUDIES = (*claims.STUDIES, "streams", "other_streams", "repair", "group_repair", "relabel")
HELPED = ("adult", "bank")
"""Where the thesis finds that equally large groups narrow the gaps."""


def main_claims(stored: Stored) -> dict[str, dict[str, Claim]]:
    """For the page's figure: by heading, the claims under short names."""
    elsewhere = {
        f"{short}: {name(dataset)}": judge(stored, [dataset])
        for short, judge in [
            ("The best change makes it fairer", claims.fairer),
            ("Equal groups narrow the gaps", claims.equal_groups),
        ]
        for dataset in claims.ELSEWHERE
    }
    streams_elsewhere = other_streams.claims(_of_study(stored, "other_streams"))
    return {
        "The thesis": {
            "Random changes move the gaps": claims.moves(stored, DATASETS),
            "The best change makes a model fairer": claims.fairer(stored, DATASETS),
            "Equal groups narrow the gaps": claims.equal_groups(stored, HELPED),
        },
        "The stream paper": {
            "Smaller gaps than C-SMOTE": stream_claims.smaller_gaps(stored),
            "Predicts better than FABBOO and FAHT": stream_claims.beats_rivals(stored),
            "Situation testing makes it fairer": stream_claims.situation_testing(stored, "adult"),
        },
        "The thesis, on other data": elsewhere,
        "The stream paper, on other data": {
            short: streams_elsewhere[short] for short in (other_streams.SMALLER, other_streams.OWN)
        },
    }


def on_the_thesis(stored: Stored) -> str:
    moves = claims.moves(stored, DATASETS)
    fairer = claims.fairer(stored, DATASETS)
    equal = claims.equal_groups(stored, HELPED)
    winners = claims.winners(stored)
    on_protected = claims.on_protected(winners[chance.is_real(winners)])
    return _listed(
        _judged(
            "Changing a few training values at random moves a model's gaps.",
            moves,
            f"In {_holding(moves)}, it moves them more than merely leaving out as many rows does.",
        ),
        _judged(
            "The best of hundreds of such changes makes the model fairer, which is the thesis's "
            "central claim.",
            fairer,
            f"In {_holding(fairer)} the gain is larger than luck would give, and lasts when we "
            f"train and score on other rows. But {on_protected} of those changes alter the very "
            "column that names the group.",
        ),
        _judged(
            "Changing the recorded group of some training rows, until both groups are equally "
            "large, narrows the gaps on Adult and Bank.",
            equal,
            f"It does so in {_holding(equal)}.",
        ),
    )


def on_the_stream_paper(stored: Stored) -> str:
    smaller = stream_claims.smaller_gaps(stored)
    better = stream_claims.beats_rivals(stored)
    tested = stream_claims.situation_testing(stored, "adult")
    agreeing = sum(case.estimate_agrees for case in tested.cases.values())
    fair, plain, forest, fabboo = (
        stream_claims.scores(stored, "adult", learner).mean()
        for learner in (stream_claims.FAIR, stream_claims.PLAIN, stream_claims.FOREST, "fabboo-sp")
    )
    main = _listed(
        _judged(
            "CFSMOTE leaves smaller gaps than C-SMOTE, an older method that invents examples of "
            "the rarer outcome and ignores the groups.",
            smaller,
            f"It does so in {_holding(smaller)}. On Adult, the opportunity gap falls from "
            f"{plain['eod']:.0f} points to {fair['eod']:.0f}.",
        ),
        _judged(
            "CFSMOTE predicts better than its rivals FABBOO and FAHT, by balanced accuracy, which "
            "counts good and bad labels alike, and two related scores.",
            better,
            f"It does so in {_holding(better)}. But FAHT is ahead by plain accuracy, the share of "
            f"right decisions. And on Adult, CFSMOTE leaves a parity gap of {forest['spd']:.0f} "
            f"points, where FABBOO leaves {fabboo['spd']:.1f}.",
        ),
        _judged(
            "Situation testing makes CFSMOTE fairer.",
            tested,
            f"With it, on Adult, {agreeing} of "
            f"{len(tested.cases)} measures of fairness are better on average, and "
            f"{tested.outcomes[HOLDS] or 'none'} by more than chance.",
        ),
    )
    every = stream_claims.of_the_paper(stored)
    standing = sum(claim.verdict == STANDS for claim in every)
    said = f"{main}\n\nIn all we tested {len(every)} of its claims, and {standing} stand."
    if fallen := [claim.text for claim in every if claim.verdict == FALLS]:
        said += f" Refuted: *{'; '.join(fallen)}*."
    return said


def on_other_data(stored: Stored) -> str:
    fairer = [claims.fairer(stored, [dataset]) for dataset in claims.ELSEWHERE]
    equal = [claims.equal_groups(stored, [dataset]) for dataset in claims.ELSEWHERE]
    if any(claim.missing for claim in [*fairer, *equal]):
        return "The runs on these sets are not complete."
    borne_out = sum(claim.verdict == STANDS for claim in fairer)
    refuted = sum(claim.verdict == FALLS for claim in fairer)
    sets = ["neither set", "one of them", "both sets"]
    german, acs = map(name, claims.ELSEWHERE)
    return _listed(
        f"**The thesis's central claim is borne out on {sets[borne_out]}.** The gain of the best "
        f"random change beats luck and lasts in {_holding(fairer[0])} on {german}, and in "
        f"{_holding(fairer[1])} on {acs}. A small gain can hide in the noise, and the claim is "
        f"refuted on {sets[refuted]}.",
        f"That equally large groups narrow the gaps **{equal[1].verdict}** on {acs}, and "
        f"**{equal[0].verdict}** on {german}, which has only 1,000 people.",
    )


def on_other_streams(stored: Stored) -> str:
    runs = _of_study(stored, "other_streams")
    if not all(found.complete for found in runs.values()):
        return ""
    smaller = other_streams.claims(runs)[other_streams.SMALLER]
    plain, fair = other_streams.TREE, stream_claims.FAIR
    gaps = other_streams.means(runs, [plain, fair]).abs()
    return (
        f"We also [tried CFSMOTE](other_streams) on four data sets that its paper didn't use. That "
        f"it leaves smaller gaps than C-SMOTE **{smaller.verdict}** there, in {_holding(smaller)}, "
        "which cover three kinds of gap. But it can't be relied on to close a gap. On COMPAS it "
        "leaves an opportunity gap of "
        f"{gaps.at[('compas', fair), 'eod']:.0f} points. On a survey of health cover, its parity "
        f"gap is {gaps.at[('acs-coverage', fair), 'spd']:.0f} points, where that of the same model "
        f"without CFSMOTE is {gaps.at[('acs-coverage', plain), 'spd']:.0f}."
    )


def on_the_numbers(stored: Stored) -> str:
    board = scoreboard.board(stored)
    return (
        f"{scoreboard.headline(board)}\n\nSo the thesis's count is much weaker evidence than the "
        "stream paper's. " + stream_claims.on_cfsmotes_figures(board)
    )


def on_repair(stored: Stored) -> str:
    runs = _of_study(stored, "repair")
    gaps = 100 * editing.standings(editing.cases(runs))[["gap", "noise"]]
    if not {"none", "weights", "threshold"} <= set(gaps.index):
        return ""

    def other_gap(dataset: str) -> str:
        means = 100 * runs[dataset].of(metric=["any", "spd"]).table.groupby("method")["eod"].mean()
        before, after = (number(means[method], "+.0f") for method in ("none", "weights"))
        return f"from {before} to {after} on {name(dataset)}"

    return (
        "**Weights can [close one kind of gap](repair_across) and widen the other.** We let "
        "some training rows count more than others. Over four data sets, that takes the mean "
        f"gap from {gaps.at['none', 'gap']:.1f} points to {gaps.at['weights', 'gap']:.1f}, where "
        f"chance alone gives {gaps.at['weights', 'noise']:.1f}. The library fairlearn gets to "
        f"{gaps.at['threshold', 'gap']:.1f}, so ours is no better. Both mostly accept fewer of the "
        "group that was ahead. And closing the parity gap takes the opportunity gap "
        f"{other_gap('adult')}, and {other_gap('bank')}."
    )


def on_many_groups(stored: Stored) -> str:
    runs = _of_study(stored, "group_repair")
    if not all(found.complete for found in runs.values()):
        return ""
    summary = group_repair.summary(group_repair.rates(runs))
    methods = [group_repair.METHODS[key] for key in ("none", "group_weights")]
    adult = summary.loc["Adult"].loc[methods]
    hidden = summary.loc[f"{name('acs-coverage')}, race hidden"].loc[methods]
    before, after = adult["range"]
    return (
        "**They also work for [many groups](repair_across.ipynb#many-groups).** On Adult, they "
        f"bring the larger groups of race and sex from {before:.0f} points apart to {after:.0f}. "
        f"That costs {-adult['accuracy'].diff().iloc[-1]:.1f} points of accuracy. On other data, "
        f"with the group hidden, it cost {-hidden['accuracy'].diff().iloc[-1]:.1f}."
    )


def on_wrong_labels(stored: Stored) -> str:
    runs = _of_study(stored, "relabel")
    if not all(found.complete for found in runs.values()):
        return ""
    shifts = relabel.shifts(runs)
    held_out = shifts[
        (shifts["bias"] == relabel.MAIN) & ~shifts["dataset"].isin(relabel.FIRST_FOUR)
    ]
    distance = relabel.by_method(held_out, "dataset").loc["logistic"].mean(axis="columns")
    biased, relabelled = (distance[relabel.METHODS[key]] for key in ("none", "relabel"))
    erring = relabel.with_errors(held_out).at[("logistic", relabel.METHODS["relabel"]), "10% wrong"]
    leads = relabel.leads(held_out).map(relabel.with_reach)
    alone, accuracy = leads.loc["logistic", relabel.METHODS["alone"]]
    closed, _ = leads.loc["boosting", relabel.METHODS["gap"]]
    return (
        "**A rechecked sample can [undo wrong labels](recovery_across).** We spoiled one group's "
        "labels in two data sets that we hadn't designed the method on. That put logistic "
        f"regression's opportunity gap {biased:.0f} points off. Learning from the true labels of "
        f"{BUDGET} training rows left it {relabelled:.0f} off, or {erring:.0f} if one answer in "
        f"ten is wrong. Training on those rows alone is {accuracy} points less accurate (± gives "
        f"a 95% interval), but not clearly further off: {alone}. Nor is guessing how many labels "
        f"are wrong, or, for boosted trees, simply closing the gap: {closed}."
    )


def _of_study(stored: Stored, title: str) -> dict[str, Results]:
    return {dataset: found for (study, dataset), found in stored.items() if study == title}


def _holding(claim: Claim) -> str:
    return f"{claim.outcomes[HOLDS]} of {len(claim.cases)} cases"


def _judged(sentence: str, claim: Claim, evidence: str) -> str:
    if claim.missing:
        evidence = "Some of its runs are missing."
    return f"{sentence} **That {claim.verdict}.** {evidence}"


def _listed(*items: str) -> str:
    return "\n".join(f"- {item}" for item in items)
