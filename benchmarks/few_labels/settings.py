"""The tasks, their numbers of labels, and the methods."""

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
TEACHERS = {"": TEACHER, "_e5": "intfloat/e5-small-v2"}  # by the ending of a method's name
INTENTS = {"hwu64": 64, "clinc150": 150}  # with their numbers of classes
PER_CLASS, DRAWN, DRAWS = (5, 10), (50, 200), 3
LABELS = {
    **{name: [classes * each for each in PER_CLASS] for name, classes in INTENTS.items()},
    **{name: list(DRAWN) for name in ("tweets", "films", "software")},
}
LABELS_WITH_E5 = {name: labels[0 if name in INTENTS else 1] for name, labels in LABELS.items()}
TITLES = {
    "student": "student",
    "cascade": "cascade",
    "blend": "blend",
    "tfidf": "TF-IDF",
    "wordllama": "WordLlama",
    "encoder": "frozen MiniLM",
    "setfit": "SetFit",
    "student_e5": "student, e5",
    "cascade_e5": "cascade, e5",
    "setfit_e5": "SetFit, e5",
}


def ending(method: str) -> str:
    return "_e5" if method.endswith("_e5") else ""
