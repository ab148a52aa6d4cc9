"""The study's answer, in plain words."""

from typing import TypedDict

from domainvec.evaluation.claims import claims
from domainvec.evaluation.findings import GUESS, Findings
from domainvec.evaluation.intervals import POWER, Compare, Interval
from domainvec.evaluation.measures import MEASURE
from domainvec.evaluation.scores import Scores
from domainvec.evaluation.warnings import causes, cautions, listed
from domainvec.methods import METHODS
from domainvec.methods.cell import Cell
from domainvec.methods.plan import BLEND, ENCODER
from domainvec.stored import FileFormat

HOPELESS = 0.5  # a gap in F1 that no two models have
FEW_LABELS = 1000
OWN = "domain"  # the vectors that anyone with domain text can have


class Answer(TypedDict):
    headline: str
    sentences: list[str]
    warnings: list[str]
    recommends: bool


ANSWER = FileFormat[Answer]()


def describe(cell: Cell) -> str:
    return f"{cell.spec.title} ({', '.join(f'{axis.symbol} = {axis.show(value)}' for axis, value in cell.values)})"


def _margin(gap: Interval) -> str:
    interval = f"(95% interval {gap.low:+z.3f} to {gap.high:+z.3f})"
    if gap.verdict == "undecided":
        return f"The blend differs by {gap.difference:+z.3f}, which is within noise {interval}."
    return f"The blend is {'better' if gap.difference > 0 else 'worse'} by {abs(gap.difference):.3f} {interval}."


def _beat(names: list[str]) -> str:
    return f"{listed(names)} {'beats' if len(names) == 1 else 'beat'}"


def on_vectors(scores: Scores, compare: Compare) -> list[str]:
    """Which vectors led, and which of them beat DOMAIN in any comparison that the study shows."""
    others = [name for name in scores.methods if name != OWN and scores.candidates(name)[0].has_vectors]
    sentences = [f"The word vectors that did best on dev are {describe(scores.recommended())}."]
    if not others:
        return sentences
    own = [scores.choose(scores.candidates(OWN), MEASURE)]
    gaps = {name: compare([scores.choose(scores.candidates(name), MEASURE)], own, MEASURE) for name in others}
    verdicts = {(claim.name, claim.interval.verdict) for claim in claims(scores, compare)}
    clear = [name for name in others if gaps[name].verdict == "supported"]
    partly = [
        METHODS[name].title
        for name in others
        if name not in clear and verdicts & {(f"{name}>{OWN}", "supported"), (f"{OWN}>{name}", "contradicted")}
    ]
    alone = f"the vectors from the domain text alone ({METHODS[OWN].title})"
    if clear:
        sentences.append(f"{_beat([f'{METHODS[n].title} (by {gaps[n].difference:.3f})' for n in clear])} {alone}.")
    if partly:
        sentences.append(f"{_beat(partly)} {'them' if clear else alone} in some comparisons, but not overall.")
    if not (clear or partly):
        sentences.append(f"Nothing beats {alone} by more than noise.")
    detectable = sorted(gap.detectable for gap in gaps.values())[len(gaps) // 2]
    if detectable > HOPELESS:
        return [*sentences, "This study could detect hardly any gap. Give it more runs, or more labelled sentences."]
    power = f"This study would detect a gap of about {detectable:.3f} between vectors, {POWER:.0%} of the time."
    return [*sentences, power]


def guessing(found: Findings) -> str:
    return "giving every label" if found.task.multilabel else f"guessing “{found.task.classes[found.guess]}”"


def _on_encoder(found: Findings, base_model: bool) -> list[str]:
    few = len(found.task.texts) < FEW_LABELS
    if ENCODER in found.scores.values:
        if few or found.gap(BLEND.method, ENCODER.method).verdict != "supported":
            return ["Set export_encoder: true to add the encoder to the blend. It may help, but predicts far slower."]
        return ["So export_encoder: true would add little, and predict far slower."]
    keys = "export_encoder: true" if base_model else "a base_model and export_encoder: true"
    return [f"With so few labels, running a whole pretrained model often does better: set {keys}."] if few else []


def answer(found: Findings, base_model: bool = False) -> Answer:
    """Its figures are the blend's, whose choices never saw a test fold."""
    warnings = list(cautions(found))
    if reasons := list(causes(found)):
        return {
            "headline": "This study measured nothing, so it recommends nothing.",
            "sentences": [*reasons, "The folder best holds a model all the same. Do not rely on it."],
            "warnings": warnings,
            "recommends": False,
        }
    export, level = found.cells[BLEND]["export"], found.level(BLEND.method)
    names = {"cnn": f"{Cell.parse(export['cell']).spec.title} vectors", "tfidf": "TF-IDF", "encoder": "the encoder"}
    members = [names[member] for member in export["shares"]]
    what = f"a blend of {listed(members)}" if len(members) > 1 else f"a blend that came down to {members[0]}"
    rivals = {GUESS.method: f"Always {guessing(found)}"}
    rivals |= {name: f"{METHODS[name].title} alone" for name in found.scores.methods if METHODS[name].learner}
    sentences = [
        f"On new sentences, expect an F1 of {level.difference:.3f}, where 1 is perfect "
        f"(95% interval {level.low:.3f} to {level.high:.3f})."
    ]
    for name, words in rivals.items():
        sentences.append(f"{words} scores {found.level(name).difference:.3f}. {_margin(found.gap(BLEND.method, name))}")
    if "encoder" not in export["shares"]:
        sentences += _on_encoder(found, base_model)
    return {
        "headline": f"Use the model in the folder best: {what}.",
        "sentences": [*sentences, *on_vectors(found.scores, found.compare)],
        "warnings": warnings,
        "recommends": True,
    }


def unscored(exported: Cell) -> Answer:
    """The answer of a study without a task."""
    return {
        "headline": f"The folder best holds the vectors {describe(exported)}.",
        "sentences": [
            f"{exported.spec.title} {exported.spec.summary}.",
            "The study has no task, so nothing was evaluated: these vectors are a default, not a measured choice.",
            "Add a task of labelled sentences to compare the methods, and to get a classifier.",
        ],
        "warnings": [],
        "recommends": True,
    }
