from pathlib import Path

TABLE = "Start;End;Phase\n0;1,5;a\n"
CLEAN = "start,end,step\n0,1.5,a\n"


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_bad_file_is_reported_and_the_others_are_converted(cli, write, tmp_path):
    write(TABLE, "in/deep/good.tsv")
    write("start,end,step\n5,1,a\n", "in/bad.csv")
    write("a,b\n1,2\n", "in/unknown.csv")
    for name in ("steps.csv", "README.txt", "._good.csv", "~$good.xlsx", "good.instruments.csv"):
        write("step\na\n", f"in/{name}")
    run = cli("convert", tmp_path / "in", "-o", tmp_path / "out")
    assert (run.status, names_in(tmp_path / "out"), Path(run.out.strip()).read_text()) == (1, ["good.csv"], CLEAN)
    assert "bad.csv, line 2" in run.err
    assert "no steps are recognised in 'unknown.csv';" in run.err


def test_the_source_is_never_overwritten(cli, write, tmp_path):
    source = write(TABLE)
    for labels in (source, tmp_path):
        run = cli("convert", labels, "-o", tmp_path, "--overwrite")
        assert (run.status, source.read_text()) == (1, TABLE)
        assert "is one of the files being converted" in run.err


def test_other_labels_are_replaced_only_on_request(cli, write, tmp_path):
    source, target = write(TABLE), write("start,end,step\n0,9,corrected\n", "out/case.csv")
    assert "--overwrite" in cli("convert", source, "-o", target.parent).err
    assert "corrected" in target.read_text()
    assert cli("convert", source, "-o", target.parent, "--overwrite").status == 0
    assert (cli("convert", source, "-o", target.parent).status, target.read_text()) == (0, CLEAN)


def test_converting_again_passes_over_the_earlier_results(cli, write, tmp_path):
    write(TABLE, "a/op.tsv")
    for folder in (tmp_path / "a/out", tmp_path / "a/out"):
        assert cli("convert", tmp_path / "a", "-o", folder, "--to", "eaf").status == 0
    write(TABLE, "b/deep/op.tsv")
    assert [cli("convert", tmp_path / "b", "-o", tmp_path / "b").status for _ in range(2)] == [0, 0]
    assert names_in(tmp_path) == ["a/op.tsv", "a/out/op.eaf", "b/deep/op.csv", "b/deep/op.tsv"]


def test_namesakes_never_share_an_output(cli, write, tmp_path):
    for name in ("a/op.csv", "b/op.csv", "b/op.tsv"):
        write(TABLE, f"in/{name}")
    cli("convert", tmp_path / "in", "-o", tmp_path / "out")
    assert names_in(tmp_path / "out") == ["a/op.csv", "b/op.csv", "b/op~2.csv"]


def test_each_recording_of_a_file_gets_a_name_inside_the_folder(cli, write, tmp_path):
    source = write("video,start,end,step\nop1.mp4,0,1,a\n,1,2,b\n../../escape,0,1,a\n")
    cli("convert", source, "-o", tmp_path / "x/y/out")
    assert names_in(tmp_path / "x") == ["y/out/_.._escape.csv", "y/out/op1.csv"]
    assert (tmp_path / "x/y/out/op1.csv").read_text() == "start,end,step\n0,1,a\n1,2,b\n"
