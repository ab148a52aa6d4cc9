"""A saved model owns its data, knows its own files, and replaces nobody else's."""

import json
import pickle
import shutil
import signal
import stat

import numpy as np
import pytest

import domainvec
from domainvec import InputError, TextClassifier
from domainvec.classify import blend
from domainvec.read import space as space_files
from domainvec.serve.blend_model import BlendCard
from domainvec.stored import FileFormat
from support import world
from support.stopping import in_child

pytestmark = pytest.mark.slow
TOPICS = ["zoo", "net"]
TEXTS, LABELS = world.documents(1, TOPICS, 60, words=6), TOPICS * 30
NEW = world.documents(2, TOPICS, 10, words=8)


@pytest.fixture(scope="module")
def model():
    return TextClassifier(runs=1, epochs=2).fit(TEXTS, LABELS)


@pytest.fixture(scope="module")
def other():
    return TextClassifier(runs=1, epochs=2, seed=1).fit(TEXTS, LABELS[::-1])


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "best")
    return tmp_path / "best"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_pickled_model_does_not_follow_its_folder(model, other, folder):
    pickled = pickle.dumps(domainvec.load(folder))
    other.save(folder)
    np.testing.assert_allclose(pickle.loads(pickled).predict_proba(NEW), model.predict_proba(NEW), atol=1e-6)


def test_a_loaded_model_outlives_a_write_into_its_files(model, folder):
    loaded = domainvec.load(folder)
    for file in folder.iterdir():
        file.write_bytes(bytes(file.stat().st_size))
    np.testing.assert_allclose(loaded.predict_proba(NEW), model.predict_proba(NEW), atol=1e-6)


@pytest.mark.parametrize("name", ["weights.npz", "vectors.bin"])
def test_a_file_of_another_model_is_refused(other, folder, tmp_path, name):
    other.save(tmp_path / "other")
    shutil.copy(tmp_path / "other" / name, folder)
    with pytest.raises(InputError, match=f"{name} is not the file that the model was saved with"):
        domainvec.load(folder)


@pytest.mark.parametrize("key", sorted(BlendCard.__required_keys__))
def test_a_card_that_lacks_a_key_names_it(folder, key):
    card = json.loads((folder / "model.json").read_bytes())
    del card[key]
    (folder / "model.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match=f'lacks the key "{key}"'):
        domainvec.load(folder)


def test_an_export_says_what_serving_it_needs(folder):
    assert "numpy" in (needs := (folder / "requirements.txt").read_text()) and "torch" not in needs


@pytest.mark.parametrize("name", ["model.json", "weights.npz", "requirements.txt"])
def test_save_refuses_to_replace_someone_elses_file(model, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} was not written by domainvec"):
        model.save(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("name", ["model.json", "requirements.txt"])
def test_save_refuses_to_replace_a_file_that_was_edited(other, folder, name):
    (folder / name).write_text((folder / name).read_text().replace("zoo", "animals").replace("numpy", "numpy[x]"))
    before = contents(folder)
    with pytest.raises(InputError, match="was changed since"):
        other.save(folder)
    assert contents(folder) == before


def test_save_leaves_other_files_and_a_folder_encoder_that_it_did_not_write(other, folder):
    (folder / "encoder").mkdir()
    (folder / "encoder/notes.txt").write_text("mine")
    other.save(folder)
    assert (folder / "encoder/notes.txt").read_text() == "mine"
    assert domainvec.load(folder).predict(NEW).tolist() == other.predict(NEW).tolist()


def fill_the_disk(_, path):
    path.write_bytes(b"3 8\n")
    raise OSError(28, "No space left on device")


def test_a_save_that_fails_leaves_the_old_model_whole(other, folder, monkeypatch):
    before = contents(folder.parent)
    monkeypatch.setattr(blend, "write_word2vec", fill_the_disk)
    with pytest.raises(InputError, match="disk is full"):
        other.save(folder)
    assert contents(folder.parent) == before


def test_a_save_that_fails_leaves_the_old_word_vectors_whole(model, tmp_path, monkeypatch):
    model.vectors_.save(tmp_path / "vectors.txt")
    before = contents(tmp_path)
    monkeypatch.setattr(space_files, "write_word2vec", fill_the_disk)
    with pytest.raises(InputError, match="disk is full"):
        model.vectors_.save(tmp_path / "vectors.txt")
    assert contents(tmp_path) == before


def test_word_vectors_replace_no_other_kind_of_file(model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine\n")
    with pytest.raises(InputError, match="something other than word vectors"):
        model.vectors_.save(tmp_path / "notes.txt")


def test_a_kill_at_any_step_of_a_save_leaves_a_whole_model_and_the_next_save_clears_the_rest(model, other, folder):
    (folder / ".DS_Store").write_text("stray")
    wanted = [each.predict(NEW).tolist() for each in (model, other)]
    seen = []
    while in_child(lambda: other.save(folder), kill_at=len(seen) + 1) == -signal.SIGKILL:
        seen.append(domainvec.load(folder).predict(NEW).tolist())
        model.save(folder)
        assert [path.name for path in folder.parent.iterdir()] == ["best"]
        assert [path.name for path in folder.glob(".*")] == [".DS_Store"]
    assert wanted[0] != wanted[1] and {*map(tuple, seen)} == {*map(tuple, wanted)}


def test_one_kind_of_model_is_not_saved_into_the_folder_of_another(model, folder, tmp_path):
    model.vectors_.save_pretrained(tmp_path / "encoder")
    before = contents(tmp_path)
    for save, place in [
        (model.vectors_.save_pretrained, folder),
        (model.vectors_.save, folder / "vectors.bin"),
        (model.save, tmp_path / "encoder"),
    ]:
        with pytest.raises(InputError, match="nothing is saved"):
            save(place)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("in_working_folder", [False, True])
def test_a_second_save_keeps_the_user_s_permissions(other, folder, monkeypatch, in_working_folder):
    modes = {folder: 0o750, folder / "weights.npz": 0o640, folder / "model.json": 0o600}
    for path, mode in modes.items():
        path.chmod(mode)
    if in_working_folder:
        monkeypatch.chdir(folder)
    other.save(folder)
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes
    assert domainvec.load(folder).predict(NEW).tolist() == other.predict(NEW).tolist()


def save_after_first_read(monkeypatch, save):
    """Another process saves just when a load has read its card."""
    read = FileFormat.read
    waiting = [save]

    def read_and_save(self, path):
        card = read(self, path)
        if waiting:
            waiting.pop()()
        return card

    monkeypatch.setattr(FileFormat, "read", read_and_save)


def test_a_classifier_that_is_saved_again_while_it_loads_is_whole(other, folder, monkeypatch):
    save_after_first_read(monkeypatch, lambda: other.save(folder))
    assert domainvec.load(folder).predict(NEW).tolist() == other.predict(NEW).tolist()


@pytest.mark.parametrize("load", [domainvec.load, domainvec.DomainVectors.from_pretrained])
def test_an_encoder_that_is_saved_again_while_it_loads_is_whole(model, other, tmp_path, monkeypatch, load):
    model.vectors_.save_pretrained(tmp_path)
    save_after_first_read(monkeypatch, lambda: other.vectors_.save_pretrained(tmp_path))
    np.testing.assert_allclose(load(tmp_path).transform(NEW), other.vectors_.transform(NEW), atol=1e-6)
