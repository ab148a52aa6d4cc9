"""The benchmark's parts: its plan, its digests, its readers, its measures and its rivals."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks import lambda_one, plan, readers, rivals, scoring
from benchmarks.case import Case, Part, Task
from domainvec.errors import InputError
from domainvec.study import trace
from support import published, world

TOPICS = ["zoo", "net", "sky"]


def names(only):
    return [row.name for row in plan.chosen(only)]


def test_words_of_one_kind_add_up_and_of_different_kinds_narrow():
    assert names("tweets films student 50 draw1") == ["tweets-student-50-1", "films-student-50-1"]
    assert names("intents blend few") == ["hwu64-blend-64-0", "clinc150-blend-150-0"]


def test_choices_run_in_their_order_and_no_row_twice():
    assert names("skipgram, speeds, skipgram") == ["wikipedia-skipgram-all-0", "films-speeds-200-0"]


def test_the_readmes_rows_come_first_and_the_studies_last():
    every, quoted, studies = names(""), names("readme"), names("study")
    assert len(quoted) == 3 * 3 * 3 + 1  # tasks, methods and draws, and the speeds
    assert every[: len(quoted)] == quoted
    assert every[-len(studies) :] == studies
    assert studies[0] == "replication-study-all-0"


@pytest.mark.parametrize(("only", "words"), [("tweet", 'unknown word "tweet"'), ("setfit all", "No row is all of")])
def test_a_choice_of_no_row_is_refused(only, words):
    with pytest.raises(InputError, match=words):
        plan.chosen(only)


@pytest.mark.parametrize(
    ("code", "made_at", "now_at", "is_due"),
    [(None, "a", "b", False), ("0", "a", "a", True), (None, "a-dirty", "a-dirty", False), (None, "a-dirty", "b", True)],
)
def test_a_published_row_is_due_if_other_code_made_it_or_edits_that_are_now_committed(
    tmp_path, monkeypatch, code, made_at, now_at, is_due
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trace, "commit", lambda: now_at)
    row = plan.ROWS["films-tfidf-50-0"]
    assert plan.due([row]) == [row]
    row.file.parent.mkdir(parents=True)
    row.file.write_text(f"code,commit\n{code or row.code},{made_at}\n")
    assert plan.due([row]) == ([row] if is_due else [])


def test_an_edit_makes_only_the_rows_due_that_it_reaches(tmp_path):
    def digests():
        code = "import json; from benchmarks import plan; print(json.dumps({n: r.code for n, r in plan.ROWS.items()}))"
        return json.loads(
            subprocess.check_output([sys.executable, "-c", code], cwd=root, env=published.variables(root))
        )

    def changed_by(edits):
        for file, (old, new) in edits.items():
            content = (root / file).read_text()
            assert old in content
            (root / file).write_text(content.replace(old, new, 1))
        before = dict(seen)
        seen.update(digests())
        return {plan.ROWS[name].method for name in before if before[name] != seen[name]}

    root = published.copy(tmp_path)
    seen = digests()
    code = "\nimport", "\nNEW = 1\nimport"
    harmless = {
        "tools/fill.py": code,
        "benchmarks/plan.py": code,
        "benchmarks/ours.py": ("\nimport", "\n# A comment.\nimport"),
        "benchmarks/datasets.yaml": ("title: HWU64", "title: Home"),
        "workflow/studies/cbow.yaml": ("# Does", "# Would"),
    }
    assert changed_by(harmless) == set()
    ours = {"student", "student_minilm", "blend", "suggested", "speeds"}
    assert changed_by({"src/domainvec/classify/student.py": code}) == ours
    edits = {"benchmarks/packing.py": ("\nfrom", "\nNEW = 1\nfrom"), "workflow/studies/cbow.yaml": ("[10]", "[5]")}
    assert changed_by(edits) == {"setfit", "study"}
    default = {"src/domainvec/settings/keys.py": ("default=5, le=100", "default=6, le=100")}
    assert set(plan.METHODS) - changed_by(default) == {"tfidf", "wordllama", "frozen", "setfit"}


def test_a_draw_has_the_classes_in_their_true_shares():
    task = Task(Part(np.arange(100).astype(object), np.repeat(["a", "b"], [80, 20])), None, [], "")
    draws = [Case(task, "10", draw, None, None).train for draw in range(2)]
    assert [sorted(draw.labels) for draw in draws] == [["a"] * 8 + ["b"] * 2] * 2
    assert set(draws[0].texts) != set(draws[1].texts)


def test_the_unlabelled_text_has_no_held_out_text_even_within_a_document():
    held_out, other = "the plot drags on for far too long", "A second document says something else."
    train = Part.of(["a fine cast", "Dull Film"], ["good", "bad"])
    domain = [f"I saw it twice, and {held_out} in the middle.", other]
    assert readers.unlabelled(train, ["dull film", held_out], domain) == ["a fine cast", other]


@pytest.mark.long
@pytest.mark.parametrize(
    ("dataset", "tested", "classes"), [("chinese", 3000, 2), ("thai", 3000, 4), ("clinc150", 4500, 150)]
)
def test_a_real_task_has_its_test_texts_and_named_classes(shared_data, dataset, tested, classes):
    if not all((shared_data / archive).is_file() for archive in plan.archives(dataset)):
        pytest.skip(f"{dataset} is not downloaded")
    task = readers.read(str(shared_data), **plan.reading(dataset))
    assert (len(task.test.texts), len(set(task.train.labels))) == (tested, classes)
    assert not any(label.isdigit() for label in task.train.labels)
    assert not set(task.unlabelled) & set(task.test.texts)


@pytest.mark.parametrize(("measure", "score"), [("accuracy", 0.25), ("macro F1", 0.2), ("F1 of yes", 0.4)])
def test_a_model_that_always_says_yes_gets_the_scores_worked_out_by_hand(measure, score):
    model = SimpleNamespace(
        classes_=np.array(["no", "yes"]),
        predict=lambda texts: np.full(len(texts), "yes"),
        predict_proba=lambda texts: np.array([[0.1, 0.9] if text == "known" else [0.6, 0.4] for text in texts]),
    )
    test = Part.of(["known"] * 400, ["yes", "no", "no", "no"] * 100)
    line = scoring.scored("yes", model, 0, Task(test, test, [], measure, strange=("odd",)))
    assert (line["score"], line["calibration_error"]) == pytest.approx((score, 0.9 - 0.25))
    assert (line["auroc"], line["sure_of_known"], line["sure_of_strange"]) == (1, 1, 0)
    if measure == "accuracy":
        assert line["margin"] == pytest.approx(1.96 * (0.25 * 0.75 / 400) ** 0.5, rel=0.15)


def part(seed, size):
    return Part.of(world.documents(seed, TOPICS, size, words=8), np.resize(TOPICS, size))


@pytest.mark.parametrize("size", [3, 30])
def test_tfidf_learns_three_topics_even_from_one_label_to_a_class(size):
    [line] = rivals.tfidf(Case(Task(part(0, size), part(1, 60), [], "accuracy"), "all", 0, None, None))
    assert line["score"] > 0.9


def test_a_rival_gets_each_name_as_an_example():
    named = rivals.with_names(Part.of(["a lion", "a harp"], ["wild_animal", "music"]))
    assert list(zip(*named, strict=True))[2:] == [("music", "music"), ("wild animal", "wild_animal")]


@pytest.mark.long
def test_wordllamas_vectors_load_from_its_wheel_and_carry_meaning():
    pytest.importorskip("wordllama", reason="needs the extra benchmark: make rivals")
    train = Part.of(["lion", "violin", "zebra", "piano", "monkey", "flute"], ["animal", "music"] * 3)
    test = Part.of(["elephant", "trumpet"], ["animal", "music"])
    assert rivals.wordllama(Case(Task(train, test, [], "accuracy"), "all", 0, None, None))[0]["score"] == 1


def test_packed_texts_take_fewer_rows_and_keep_their_vectors_and_gradients():
    import torch
    from transformers import BertConfig, BertModel

    from benchmarks.packing import pack_batches

    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    model = BertModel(BertConfig(vocab_size=20, initializer_range=0.5, **sizes), add_pooling_layer=False).eval()
    inside, shapes = torch.arange(9) < torch.tensor([3, 9, 2, 5, 4, 1])[:, None], []
    ids, target = torch.randint(1, 20, inside.shape) * inside, torch.randn(8)
    model.embeddings.register_forward_hook(lambda _, __, tokens: shapes.append(len(tokens)))

    def read():
        vectors = model(input_ids=ids, attention_mask=inside).last_hidden_state[inside]
        return vectors, torch.autograd.grad((vectors @ target).square().mean(), [*model.parameters()])

    padded = read()
    pack_batches(model)
    torch.testing.assert_close(read(), padded, atol=1e-4, rtol=1e-4)
    assert shapes == [6, 3]


def test_each_form_of_the_general_vectors_undoes_or_imitates_what_its_name_says():
    random = np.random.default_rng(0)
    shared, mapping = random.normal(3, 2, (500, 6)), random.normal(size=(6, 6)) * np.logspace(-1, -3, 6)
    forms = lambda_one.forms(shared, mapping)
    _, mapped, centred, scaled, whitened, squeezed = (
        np.linalg.eigvalsh(np.cov(shared @ fit["matrix"], rowvar=False)) for fit in forms.values()
    )
    np.testing.assert_allclose(scaled / mapped, centred.sum() / mapped.sum())
    np.testing.assert_allclose(whitened, centred.mean())
    np.testing.assert_allclose(squeezed, scaled)
