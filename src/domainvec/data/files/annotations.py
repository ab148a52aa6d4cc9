"""What the exports of doccano, Label Studio, Prodigy and spaCy mean, as records with `text` and `label`."""

from collections import Counter
from typing import Any, NamedTuple

ANSWERS = ("accept", "reject", "ignore")


class Annotation(NamedTuple):
    fields: dict[str, Any]
    rejected: bool = False
    unlabelled: str | None = None


def _label_studio(task: dict[str, Any], label: str) -> Annotation:
    """Each control of choices is a column. The annotation marked as true counts, or else the majority's."""
    done = [each for each in task.get("annotations") or task.get("completions") or [] if not each.get("was_cancelled")]
    votes: dict[str, Counter[tuple[str, ...]]] = {}
    for annotation in [each for each in done if each.get("ground_truth")] or done:
        for result in annotation.get("result") or []:
            if "choices" in (value := result.get("value") or {}) and "start" not in value:
                votes.setdefault(result.get("from_name", "label"), Counter())[tuple(sorted(value["choices"]))] += 1
    fields = {**task, **task["data"]}
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    if len(texts) == 1:
        fields.setdefault("text", texts[0])
    if len(votes) == 1 and label == "label":
        votes = {label: votes.popitem()[1]}
    if label not in votes and (label != "label" or not votes):
        return (
            Annotation(fields)
            if label in fields
            else Annotation({**fields, label: None}, unlabelled="have no annotation")
        )
    fields |= {name: list(counts.most_common(1)[0][0]) for name, counts in votes.items()}
    counts = [count for _, count in votes.get(label, Counter()).most_common(2)]
    return Annotation(fields, unlabelled="have annotators who disagree" if counts[:1] == counts[1:] != [] else None)


def _prodigy(task: dict[str, Any], label: str) -> Annotation:
    if task["answer"] == "ignore":
        return Annotation({label: None, **task}, unlabelled='have the answer "ignore"')
    if label != "label":
        return Annotation(task)
    if isinstance(task.get("accept"), list):  # the options that were ticked
        unlabelled = 'have the answer "reject"' if task["answer"] == "reject" else None
        return Annotation({**task, label: task["accept"]}, unlabelled=unlabelled)
    return Annotation(task, rejected=task["answer"] == "reject")


def _spacy(document: dict[str, Any]) -> Annotation:
    held = [name for name, score in document["cats"].items() if isinstance(score, int | float) and score >= 0.5]
    if len(document["cats"]) == 1:  # one question, answered yes or no
        return Annotation({**document, "label": list(document["cats"])}, rejected=not held)
    return Annotation({**document, "label": held})


def interpreted(fields: dict[str, Any], label: str) -> Annotation:
    """`label` is the name of the wanted column. A record of no known tool stays as it is."""
    label = "label" if label.casefold() == "label" else label
    if isinstance(fields.get("data"), dict) and "text" not in fields:
        if not {"annotations", "completions"} & set(fields):
            return Annotation({**fields["data"], **fields})
        try:
            return _label_studio(fields, label)
        except (AttributeError, TypeError):  # another program's use of these names
            return Annotation(fields)
    if fields.get("answer") in ANSWERS:
        return _prodigy(fields, label)
    if isinstance(fields.get("cats"), dict) and "label" not in fields:
        return _spacy(fields)
    return Annotation(fields)
