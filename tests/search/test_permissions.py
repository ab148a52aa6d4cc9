"""A saved index holds whole texts, so it is as private as the files that they came from."""

import os
import stat

import pytest

import domainvec
from domainvec import DomainVectors, SearchIndex
from support import world

pytestmark = pytest.mark.slow
TEXTS = world.documents(0, ["zoo", "net"], 40)


@pytest.fixture(scope="module")
def vectors():
    return DomainVectors(dim=8, min_count=1).fit(TEXTS)


@pytest.fixture
def notes(tmp_path):
    usual = os.umask(0o022)
    (tmp_path / "notes.txt").write_text("\n".join(TEXTS))
    yield tmp_path / "notes.txt"
    os.umask(usual)


def modes(folder):
    return {stat.S_IMODE(file.stat().st_mode) for file in folder.glob("[!.]*.*")}


@pytest.mark.parametrize("mode", [0o600, 0o644], ids=oct)
def test_an_index_and_a_copy_that_is_saved_from_it_have_the_permissions_of_the_notes(vectors, notes, tmp_path, mode):
    notes.chmod(mode)
    SearchIndex(vectors).fit(notes).save(tmp_path / "index")
    domainvec.load(tmp_path / "index").save(tmp_path / "copy")
    assert modes(tmp_path / "index") == modes(tmp_path / "copy") == {mode}


def test_a_private_file_makes_a_public_index_private_once_and_then_the_user_decides(vectors, notes, tmp_path):
    folder = tmp_path / "index"
    SearchIndex(vectors).fit(TEXTS).save(folder)
    notes.chmod(0o600)
    index = domainvec.load(folder).add(notes)
    index.save(folder)
    assert modes(folder) == {0o600}

    for file in folder.iterdir():
        file.chmod(0o644)
    index.save(folder)
    assert modes(folder) == {0o644}
