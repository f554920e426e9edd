import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from learnsim import InputError, open_run
from learnsim.results.folder import check_free, file_name, rename_numbered, whole_file, whole_folder
from sample_runs import crowded, dated, hostile, unused


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return crowded().save(tmp_path_factory.mktemp("original") / "run")


@pytest.fixture
def saved(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


@pytest.mark.parametrize("make", [crowded, dated, hostile, unused])
def test_a_run_comes_back_as_it_was_saved(make, tmp_path):
    run = make()
    opened = open_run(run.save(tmp_path / "it's [a] run=*?" / "é"))
    assert (opened.info, opened.summary, set(opened.parts)) == (run.info, run.summary, set(run.parts))
    for table in run.parts:
        assert_frame_equal(getattr(opened, table), getattr(run, table))


def test_an_opened_run_can_be_saved_again_and_pickled(saved, tmp_path):
    copy = open_run(open_run(saved / "run.json").save(tmp_path / "copy"))
    assert_frame_equal(pickle.loads(pickle.dumps(copy)).jobs, crowded().jobs)


def test_a_unit_of_time_is_recorded_only_where_there_is_one():
    assert crowded().info["scenario"]["time_unit"] is None
    assert dated().info["scenario"]["time_unit"] == "hour"


def test_results_are_never_overwritten(saved):
    before = (saved / "summary.json").read_bytes()
    with pytest.raises(InputError, match="already exists"):
        dated().save(saved)
    assert (saved / "summary.json").read_bytes() == before


def test_a_place_that_cannot_be_a_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    for place in (tmp_path / "file", tmp_path / "file" / "run", tmp_path / ("x" * 300)):
        with pytest.raises(InputError):
            check_free(place)


@pytest.mark.parametrize("exists", [False, True])
def test_an_interrupt_leaves_nothing(exists, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        unused().save(tmp_path if exists else tmp_path / "run", interrupt)
    assert not os.listdir(tmp_path)


def test_a_disk_that_takes_no_more_leaves_nothing(tmp_path):
    resource = pytest.importorskip("resource")
    run, limits = crowded(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))  # room for the JSON, but not for the tables
    try:
        with pytest.raises(OSError, match="too large"):
            run.save(tmp_path / "run")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not os.listdir(tmp_path)


def test_the_folder_that_a_shell_is_in_stays_that_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unused().save(".")
    assert "run.json" in os.listdir()
    assert not [name for name in os.listdir() if name.startswith(".")]


def test_a_folder_that_was_filled_meanwhile_is_left_alone(tmp_path):
    def race():
        with whole_folder(tmp_path / "run") as draft:
            (draft / "mine").touch()
            (tmp_path / "run" / "theirs").mkdir(parents=True)

    with pytest.raises(InputError):
        race()
    assert [path.name for path in tmp_path.rglob("*")] == ["run", "theirs"]


def test_a_file_that_is_not_finished_leaves_the_old_one(tmp_path):
    def half():
        with whole_file(tmp_path / "figure") as draft:
            draft.write_text("new")
            raise KeyboardInterrupt

    (tmp_path / "figure").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_runs_that_end_together_get_a_number_each(tmp_path):
    drafts = [tmp_path / f"draft{number}" for number in range(40)]
    for draft in drafts:
        (draft / draft.name).mkdir(parents=True)
    with ThreadPoolExecutor(8) as pool:
        names = list(pool.map(lambda draft: rename_numbered(draft, tmp_path / "run"), drafts))
    assert {name.name for name in names} == {f"run-{number}" for number in range(1, 41)}
    assert all((name / draft.name).is_dir() for name, draft in zip(names, drafts, strict=True))


@given(st.text(), st.text())
def test_any_text_gives_a_plain_file_name_of_its_own(one, other):
    name = file_name(one)
    assert 0 < len(name.encode()) < 230
    assert not set(name) & set('/\\.:<>"|?*$\0\n')
    assert (name == file_name(other)) == (one == other)


def changed(change):
    def apply(file):
        content = json.loads(file.read_text())
        change(content)
        file.write_text(json.dumps(content))

    return apply


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("run.json", os.remove, "not a run folder: it has no run.json"),
        ("run.json", lambda file: file.write_text('{"format": 3}'), "has format 3.*newer version"),
        ("run.json", lambda file: file.write_text('{"form'), "run.json is damaged: it is not JSON"),
        ("run.json", lambda file: file.write_text("[]"), "run.json is damaged"),
        ("run.json", changed(lambda info: info["scenario"].update(duration="x")), "sound scenario.duration"),
        ("summary.json", os.remove, "summary.json cannot be read"),
        ("summary.json", changed(lambda summary: summary.pop("levels")), "no sound levels"),
        ("jobs.parquet", os.remove, "damaged: it has no jobs.parquet"),
        ("jobs.parquet", lambda file: os.truncate(file, 500), "jobs.parquet is damaged"),
        ("jobs.parquet", lambda file: shutil.copy(file.with_stem("events"), file), "no column 'job'"),
    ],
)
def test_damage_is_named(saved, file, damage, message):
    damage(saved / file)
    with pytest.raises(InputError, match=message):
        len(open_run(saved).jobs)
