"""The study's answer in plain words, which goes to `answer.json`, the page and the terminal."""

from collections.abc import Callable
from typing import TypedDict

from domainvec.errors import listed
from domainvec.paper.cell import BLEND, CASCADE, ENCODER, STUDENT, TFIDF, Cell
from domainvec.paper.claims import claims
from domainvec.paper.findings import GUESS, Findings, causes
from domainvec.paper.intervals import POWER, Compare, Interval
from domainvec.paper.measures import MEASURE
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import TaskCard
from domainvec.search import retrieval
from domainvec.search.retrieval import SearchCard
from domainvec.stored import FileFormat
from domainvec.study.rivals import METHODS
from domainvec.study.warnings import cautions

HOPELESS = 0.5  # a gap in F1 that no two models have
OWN = "domain"  # the vectors that anyone with domain text can have
PLAIN = "TF-IDF, a simple model that counts words and letters"
HEADLINES = {  # by the verdict on the model's gain over TF-IDF
    "supported": f"Use the model in the folder best. It beats {PLAIN}.",
    "undecided": f"Use the model in the folder best, but it is not clearly better than {PLAIN}.",
    "contradicted": f"The model in the folder best is worse than {PLAIN}. Prefer TF-IDF.",
}
KEYWORDS = "BM25, the usual search by keywords"
SEARCH_HEADLINES = {  # by the verdict on the hybrid's gain over BM25
    "supported": f"Search with the folder index. It beats {KEYWORDS}.",
    "undecided": f"Search with the folder index, but it is not clearly better than {KEYWORDS}.",
    "contradicted": f"The folder index searches worse than {KEYWORDS}. Prefer BM25.",
}
MEMBER_TITLES = {
    "cnn": "a CNN on word vectors",
    "mean": "the mean of the word vectors",
    "tfidf": "TF-IDF",
    "distilled": "sentence vectors that imitate the teacher's",
    "encoder": "the encoder",
}


class AnswerCard(TypedDict):
    headline: str
    sentences: list[str]  # for any reader
    warnings: list[str]
    details: list[str]  # These name methods, which the report explains.
    recommends: bool


ANSWER = FileFormat[AnswerCard]()


def describe(cell: Cell) -> str:
    return f"{cell.spec.title} ({', '.join(f'{axis.symbol} = {axis.show(value)}' for axis, value in cell.values)})"


def _beat(names: list[str]) -> str:
    return f"{listed(names)} {'beats' if len(names) == 1 else 'beat'}"


def on_vectors(scores: Scores, compare: Compare, gap: Callable[[str, str], Interval] | None = None) -> list[str]:
    """Say which vectors led, and which of them beat DOMAIN in any comparison that the study shows.

    `gap` compares two methods overall. By default, `compare` does that too.
    """
    others = [name for name in scores.methods if name != OWN and scores.candidates(name)[0].has_vectors]
    sentences = [f"The word vectors that did best on dev are {describe(scores.recommended())}."]
    if not others:
        return sentences
    picks = {name: [scores.choose(scores.candidates(name), MEASURE)] for name in (OWN, *others)}
    gaps = {name: gap(name, OWN) if gap else compare(picks[name], picks[OWN], MEASURE) for name in others}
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
    detectable = sorted(found.detectable for found in gaps.values())[len(gaps) // 2]
    if detectable > HOPELESS:
        return [*sentences, "This study could detect hardly any gap. Give it more runs, or more labelled sentences."]
    power = f"This study would detect a gap of about {detectable:.3f} between vectors, {POWER:.0%} of the time."
    return [*sentences, power]


def _expectation(found: Findings) -> list[str]:
    task = found.task
    level = found.level(found.exported.method)
    if task.positive is None:
        meaning = "F1 counts both misses and false alarms, and here every class weighs the same."
    else:
        meaning = f"F1 counts both misses and false alarms in finding “{task.classes[task.positive]}”."
    share = f"{found.right.mean():.0%} of the {len(found.right):,} test sentences"
    right = f"every label right in {share}" if task.multilabel else f"{share} right"
    score = f"an F1 of {level.difference:.3f}, where 1 is perfect (95% interval {level.low:.3f} to {level.high:.3f})"
    said = [f"On new sentences, expect {score}."]
    if task.card.get("suggested"):
        said = [
            f"On your labelled sentences the model has {score}. For new sentences that figure is likely too low, "
            "since domainvec suggest chose sentences that are harder than most.",
            "For a fair score, label a random sample, keep it out of the task, and give it to domainvec evaluate.",
        ]
    return [
        *said,
        f"{meaning} Always {found.guessing} scores {found.level(GUESS.method).difference:.3f}. The model got {right}.",
    ]


def _real(whose: str, gap: Interval) -> str:
    said = {
        "supported": f"gain of {gap.difference:.3f} is real",
        "undecided": f"difference of {gap.difference:+z.3f} could be chance",
        "contradicted": f"loss of {-gap.difference:.3f} is real",
    }
    return f"The {whose}'s {said[gap.verdict]} (95% interval {gap.span})."


def _against(found: Findings, method: str) -> str:
    score = found.level(method).difference
    return (
        f"{METHODS[method].title} alone scores {score:.3f}. {_real('model', found.gap(found.exported.method, method))}"
    )


def _members(found: Findings) -> str:
    names = [MEMBER_TITLES[member] for member in found.members]
    return f"The model is a blend {f'of {listed(names)}' if len(names) > 1 else f'that came down to {names[0]}'}."


def _on_the_student(found: Findings) -> list[str]:
    """Compare the student with the cascade and the blend, and say how to export each."""

    def measured(cell: Cell) -> str:
        speed = float(f"{found.cells[cell]['per_second']:.2g}")
        return f"scores {found.level(cell.method).difference:.3f}, at {speed:,.0f} texts a second on one core"

    card = found.cells[STUDENT]
    blend = found.level(BLEND.method).difference
    is_student = found.exported == STUDENT
    return [
        f"The model is the {found.exported.method}.",
        f"The student, one small network, {measured(STUDENT)}.",
        f"The cascade asks the tuned teacher where the student is unsure, and {measured(CASCADE)}.",
        f"Set export_encoder: {'true to export the cascade' if is_student else 'false to export the student alone'}.",
        f"These scores are from {card['learned_from']:.0%} of the labels, and the exported model has learned from all.",
        f"The blend, which tune: false exports, scores {blend:.3f}.",
    ]


def _on_rivals(found: Findings) -> list[str]:
    """Compare each other whole model with the exported one."""
    rivals = [name for name in found.scores.methods if METHODS[name].learner and name != TFIDF.method]
    sentences = [_against(found, name) for name in rivals]
    if found.exported != BLEND or ENCODER.method not in rivals or ENCODER.method in found.members:
        return sentences
    if found.gap(BLEND.method, ENCODER.method).verdict == "supported":
        return [*sentences, "So export_encoder: true would add little, and predict far slower."]
    advice = "Set export_encoder: true to add the encoder to the blend. It may help, but predicts far slower."
    return [*sentences, advice]


def answer(found: Findings) -> AnswerCard:
    """Say what to use, what to expect, how the text was split, and whether the gain over TF-IDF is real.

    The figures are the exported model's, whose choices never saw a test fold.
    """
    warnings = list(cautions(found))
    split = [folds] if (folds := found.task.card.get("folds")) else []
    if reasons := list(causes(found)):
        reasons.append("The folder best holds a model all the same. Do not rely on it.")
        headline = "This study measured nothing, so it recommends nothing."
        return AnswerCard(headline=headline, sentences=reasons, warnings=warnings, details=split, recommends=False)
    headline = HEADLINES[found.gap(found.exported.method, TFIDF.method).verdict]
    sentences = [*_expectation(found), *split, _against(found, TFIDF.method)]
    details = [*([_members(found)] if found.exported == BLEND else _on_the_student(found)), *_on_rivals(found)]
    if found.scores.with_vectors:
        details += on_vectors(found.scores, found.compare, found.gap)
    return AnswerCard(headline=headline, sentences=sentences, warnings=warnings, details=details, recommends=True)


def _unscored(headline: str, sentences: list[str], name: str) -> AnswerCard:
    """Without a score, the answer ends with how to get labels for the study `name`."""
    suggest = f"To choose which texts of a file to label, run: domainvec suggest results/{name} FILE"
    return AnswerCard(headline=headline, sentences=[*sentences, suggest], warnings=[], details=[], recommends=True)


def too_few_labels(task: TaskCard, name: str) -> AnswerCard:
    """Answer for a study whose labels were enough to train on, but not to test on as well."""
    needed = task["labels_needed"]
    sentences = [
        f"It learned {len(task['classes']):,} classes from all {sum(task['classes'].values()):,} labels.",
        f"About {needed:,} more {'label' if needed == 1 else 'labels'} would give a score.",
    ]
    headline = "The folder best holds a model, but it has no score: the labels are too few to test it."
    return _unscored(headline, sentences, name)


def without_task(exported: Cell, name: str) -> AnswerCard:
    headline = "Use the folder encoder to turn texts into vectors, for search, clustering or your own classifier."
    sentences = [
        "It opens in sentence-transformers, in model2vec and with domainvec.load.",
        "For single words, take the vectors in best/vectors.bin.",
        "The study has no task, so nothing was evaluated. For a classifier, label a few texts as its task.",
    ]
    return {**_unscored(headline, sentences, name), "details": [f"The saved word vectors are {describe(exported)}."]}


def with_search(said: AnswerCard, card: SearchCard, name: str, alone: bool) -> AnswerCard:
    """Add what the queries showed to the answer `said`. If they are `alone`, with no task, that replaces it."""
    hybrid = retrieval.named(card, retrieval.HYBRID)
    bm25 = retrieval.named(card, retrieval.BM25)
    level = retrieval.level(hybrid)
    gap = retrieval.gap(hybrid, bm25)
    sentences = [
        f"On the judged queries ({len(card['queries']):,}) the index has an nDCG@10 of {level.difference:.3f}, where 1 "
        f"means that the top ten hits could not be better (95% interval {level.low:.3f} to {level.high:.3f}).",
        f"BM25 alone scores {retrieval.level(bm25).difference:.3f}. {_real('index', gap)}",
        f'To search, run: domainvec search results/{name} "QUERY"',
    ]
    headline = SEARCH_HEADLINES[gap.verdict]
    warnings = [*said["warnings"], *card["warnings"]]
    if alone:
        return AnswerCard(headline=headline, sentences=sentences, warnings=warnings, details=[], recommends=True)
    return {**said, "sentences": [*said["sentences"], headline, *sentences], "warnings": warnings}
