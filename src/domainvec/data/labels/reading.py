"""Read a study's task as far as its folds, which alone need scikit-learn."""

from collections.abc import Sequence

from domainvec.data.labels.cells import MINUS_ONE, NO_LABEL
from domainvec.data.labels.examples import Examples
from domainvec.data.labels.labelled import Notes, read_sentences
from domainvec.data.labels.splitting import Splitting, choose
from domainvec.study import Source


def read_task(sources: Sequence[Source], split: str | None) -> tuple[Examples, Splitting, Notes]:
    """With `split` unset, the task's columns decide."""
    notes = Notes()
    sentences = read_sentences(sources, split, notes)
    examples = Examples.of(str(sources[0].path), sentences, notes.multilabel)
    key, column = "group" if split == "grouped" else "split", None
    if any(getattr(sentence, key) for sentence in sentences):
        column = next((name for source in sources if (name := getattr(source, key))), key)
    hidden_test = MINUS_ONE in notes.left_out or NO_LABEL in notes.left_out
    return examples, choose(examples, split, column, hidden_test), notes
