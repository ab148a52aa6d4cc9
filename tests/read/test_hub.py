"""Base models by name, from a mock of Hugging Face on loopback."""

import hashlib
import json
import os
import shutil
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, hf_api, hf_hub_download

from domainvec.encode import hub
from domainvec.encode.hub import place, teacher_of
from domainvec.encode.token_table import read_table, table_width
from domainvec.errors import InputError
from support import models
from support.project import Project
from support.server import serve

NAME, COMMIT = "a/b", "0" * 40
STAGES = [
    {"path": "", "type": "sentence_transformers.models.Transformer"},
    {"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"},
]
SETTINGS = ["modules.json", "1_Pooling/config.json", "sentence_bert_config.json", "config.json"]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """It serves `mock.files`, at first those of a sentence encoder. Like a mirror, it names a commit that it lacks."""

    def answer(path, _):
        path, files = unquote(urlsplit(path).path), server.files
        if "/resolve/" in path:
            body, headers = files.get(path.split("/", 5)[5]), {"X-Repo-Commit": COMMIT}
            if server.refusal or body is None:
                return server.refusal or (404, headers | {"X-Error-Code": "EntryNotFound"}, "")
            if span := server.log[-1].headers.get("range") or server.log[-1].headers.get("Range"):
                start, end = map(int, span.removeprefix("bytes=").split("-"))
                return 206, headers, body[start : end + 1]
            return 200, headers | {"ETag": hashlib.sha1(body).hexdigest()}, body
        if "/tree/" in path:
            listing = [{"type": "file", "path": name, "size": len(body), "oid": "1"} for name, body in files.items()]
            return (200, {}, json.dumps(listing)) if COMMIT in path else (404, {}, "{}")
        return 200, {}, json.dumps({"id": NAME, "sha": "1" * 40, "siblings": [{"rfilename": name} for name in files]})

    with serve(answer) as server:
        server.files, server.refusal = contents(models.write(tmp_path / "source")), None
        server.files |= dict.fromkeys(SETTINGS, b"{}") | {"modules.json": json.dumps(STAGES).encode()}
        server.cut_off = lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(hf_api.api, "endpoint", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.chdir(tmp_path)
        yield server


def teaches(name=NAME, revision=None):
    return bool(teacher_of(place(name, revision), "auto"))


def cache_only(*files):
    for file in files:
        hf_hub_download(NAME, file)


def test_a_mirror_that_names_a_newer_commit_than_it_holds_gives_the_one_it_holds(mock, tmp_path):
    hub.download(NAME, None, tmp_path / "model")
    found = contents(tmp_path / "model")
    assert json.loads(found.pop(hub.ORIGIN_FILE))["revision"] == COMMIT and found == mock.files


@pytest.mark.parametrize("fill", ["domainvec", "file by file"])
def test_offline_a_study_takes_its_model_from_the_cache(mock, tmp_path, fill):
    hub.cached(NAME, None) if fill == "domainvec" else cache_only(*mock.files)
    mock.cut_off()
    found = place(NAME, None)
    assert table_width(found) == models.WIDTH and teaches()
    hub.download(NAME, None, found.folder)
    shutil.rmtree(tmp_path / "cache")
    copied = contents(found.folder)
    assert json.loads(copied.pop(hub.ORIGIN_FILE))["revision"] == COMMIT and copied == mock.files


@pytest.mark.parametrize("lacking", SETTINGS)
def test_online_a_partial_cache_is_completed(mock, lacking):
    cache_only(*set(mock.files) - {lacking})
    assert contents(hub.cached(NAME, None)) == mock.files


@pytest.mark.parametrize("fill", ["some of a snapshot", "file by file"])
def test_offline_a_partial_cache_serves_as_a_table_but_not_as_an_encoder(mock, tmp_path, fill):
    if fill == "file by file":
        cache_only(*set(mock.files) - {"modules.json"})
    else:
        (hub.cached(NAME, None) / "1_Pooling/config.json").unlink()
    mock.cut_off()
    assert read_table(hub.cached(NAME, None, table_only=True)).table.shape[1] == models.WIDTH
    for use in (hub.cached, teaches, lambda *model: hub.download(*model, tmp_path / "model")):
        with pytest.raises(InputError, match="cannot be reached"):
            use(NAME, None)


def test_a_chat_template_is_downloaded_and_code_is_not(mock):
    mock.files |= {"chat_template.jinja": b"{{ messages }}", "modeling.py": b"print()"}
    assert set(mock.files) - set(contents(hub.cached(NAME, None))) == {"modeling.py"}


@pytest.mark.parametrize("plain", [False, True])
def test_a_model_that_was_fetched_once_needs_no_further_request(mock, plain):
    if plain:
        del mock.files["modules.json"]
    folder = hub.cached(NAME, None)
    mock.log.clear()
    assert (hub.cached(NAME, None), teaches(), mock.log) == (folder, not plain, [])


def test_a_cached_model_in_shards_needs_no_network_unless_one_is_missing(mock):
    shards = [f"model-{n}-of-2.safetensors" for n in (1, 2)]
    mock.files |= dict.fromkeys(shards, mock.files.pop(hub.WEIGHTS))
    mock.files["model.safetensors.index.json"] = json.dumps(
        {"weight_map": dict(zip("xy", shards, strict=True))}
    ).encode()
    folder = hub.cached(NAME, COMMIT)
    mock.cut_off()
    assert hub.cached(NAME, COMMIT) == folder
    (folder / shards[1]).unlink()
    with pytest.raises(InputError, match="cannot be reached"):
        hub.cached(NAME, COMMIT)


def test_a_plan_asks_the_hub_nothing_and_takes_an_unseen_model_for_a_sentence_encoder(mock):
    del mock.files["modules.json"]
    found = place(NAME, None)
    assert (teacher_of(found, "auto", fetch=False), table_width(found), mock.log) == (found, None, [])
    hub.cached(NAME, None)
    mock.log.clear()
    assert (teacher_of(found, "auto", fetch=False), table_width(found), mock.log) == (None, models.WIDTH, [])


@pytest.mark.long
def test_a_study_whose_model_turns_out_otherwise_is_planned_again_by_the_same_command(mock, tmp_path):
    del mock.files["modules.json"]
    project = Project(tmp_path, general=None, dims=None, task=None, base_model=NAME)
    env = os.environ | {"HF_ENDPOINT": mock.url, "HF_HOME": str(tmp_path / "hf")}
    guessed = project.would_run(env=env)
    assert (guessed["download_model"], guessed["teacher"], mock.log) == (1, 1, [])
    project.run("vectors", env=env)
    assert json.loads(project.read("encoder/domainvec.json"))["cell"] == f"adapted-d{models.WIDTH}"
    assert project.would_run("vectors", env=env) == {}


def test_a_table_in_the_folder_of_its_stage_is_found_by_name(mock, tmp_path):
    mock.files = contents(models.write_static_encoder(tmp_path / "static"))
    folder = hub.cached(NAME, None)
    mock.cut_off()
    assert table_width(place(NAME, None)) == models.WIDTH
    assert hub.cached(NAME, None) == folder and read_table(folder).table.shape[1] == models.WIDTH


@pytest.mark.parametrize("use", [hub.cached, teaches])
def test_a_gated_model_is_called_gated(mock, use):
    mock.refusal = 401, {"X-Error-Code": "GatedRepo"}, ""
    with pytest.raises(InputError, match=r"is gated\. Accept its terms"):
        use(NAME, None)
