from helpers import make_bundle

from poolbench.terminal.progress import Job, Progress


def test_time_left_allows_for_data_size_method_and_finished_bundles(tmp_path):
    small, large = tmp_path / "small", tmp_path / "large"
    small.write_bytes(bytes(100))
    large.write_bytes(bytes(900))
    quick, slow = make_bundle("max"), make_bundle("average")
    jobs = {"a": Job(small, quick, ()), "b": Job(small, slow, ()), "c": Job(large, slow, ())}
    progress = Progress(jobs | {"d": Job(large, quick, {quick.cells[0].key})})
    assert progress.line(5) == "1/4 models done (1 from earlier runs), working out the time left"
    progress.add("a", quick.cells[0].key, seconds=16, training=6, reused=False)
    assert progress.line(16).endswith("about 80 s left")  # 6 + 54, and two start-ups of 10
    progress.add("b", slow.cells[0].key, seconds=70, training=60, reused=False)
    # Two jobs ran side by side, but the last one cannot be shared out.
    assert progress.line(70) == "3/4 models done (1 from earlier runs), about 9 min left"


def test_a_stacks_cells_share_the_time_that_the_first_reports(tmp_path):
    bundle = make_bundle(seeds=[1, 2])
    progress = Progress({name: Job(tmp_path / "data", bundle, ()) for name in "ab"})
    progress.add("a", bundle.keys[0], seconds=50, training=20, reused=False)
    progress.add("a", bundle.keys[1], seconds=0, training=20, reused=False)
    assert progress.line(50).endswith("about 50 s left")
