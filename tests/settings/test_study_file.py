"""What YAML and Snakemake would let pass in a study file, or answer with a traceback."""

import pytest

from domainvec.errors import InputError
from domainvec.settings.study_file import check_study_files
from support.files import write


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.yaml", "name: a\ndomain: x\ndomain: y\n", 'line 3 repeats the key "domain" of line 2'),
        ("a.yaml", "name: a\ntask:\n  - {path: x, 'path': y}\n", 'line 3 repeats the key "path"'),
        ("a.json", '{\n\t"name": "a",\n\t"name": "b"\n}', 'line 3 repeats the key "name"'),
        ("a.yaml", "name: a\ndomain: x\x1b\n", r"line 2 has the control character U\+001B"),
        ("a.yaml", "name: 2024-13-01\n", "Put it in quotes"),
    ],
)
def test_a_fault_in_the_file_gets_one_sentence(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words):
        check_study_files([write(tmp_path, {name: content})])


def test_two_studies_are_refused_but_a_file_of_adjustments_is_not(tmp_path):
    write(tmp_path, {"a.yaml": "name: a\ngeneral: &s {path: x}\ndomain: {<<: *s, path: y}", "b.yaml": "name: b"})
    check_study_files([tmp_path / "a.yaml", write(tmp_path, {"small.yaml": "dims: [8]"})])
    with pytest.raises(InputError, match=r"a\.yaml and .*b\.yaml are 2 study files"):
        check_study_files([tmp_path / "a.yaml", tmp_path / "b.yaml"])
