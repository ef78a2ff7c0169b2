import re

import pytest

from scrubline import ScrublineError, read_timeline
from scrubline._demo import make_operations


def test_the_demo_finds_the_steps_and_answers_questions(cli, tmp_path):
    run = cli("demo", tmp_path, "--no-serve")
    assert run.status == 0, run.err
    assert "synthetic" in run.out
    assert int(re.search(r"has not seen: (\d+) %", run.out)[1]) >= 90
    predicted = read_timeline(tmp_path / "scrubline-model/predictions/synthetic-5.csv")
    assert [run.step for run in predicted.segments] == list(read_timeline(tmp_path / "synthetic-1.csv").steps)
    for reply in (
        "Position of the clipper",
        "hook does not seem to be in view",
        "Which step do you mean",
        "cannot answer",
    ):
        assert reply in run.out

    edited = "start,end,step\n0,5,Mine\n"
    (tmp_path / "synthetic-1.csv").write_text(edited)
    make_operations(tmp_path)
    assert (tmp_path / "synthetic-1.csv").read_text() == edited


def test_the_demo_keeps_out_of_a_users_folder(tmp_path):
    (tmp_path / "case.mp4").write_bytes(b"mine")
    with pytest.raises(ScrublineError, match="holds other files"):
        make_operations(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["case.mp4"]
