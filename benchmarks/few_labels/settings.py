"""The tasks, their numbers of labels, and the methods."""

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
INTENTS = {"hwu64": 64, "clinc150": 150}  # with their numbers of classes
PER_CLASS, DRAWN, DRAWS = (5, 10), (50, 200), 3
LABELS = {
    **{name: [classes * each for each in PER_CLASS] for name, classes in INTENTS.items()},
    **{name: list(DRAWN) for name in ("tweets", "films", "software")},
}
TITLES = {"blend": "BLEND", "tfidf": "TF-IDF", "wordllama": "WordLlama", "encoder": "frozen MiniLM", "setfit": "SetFit"}
