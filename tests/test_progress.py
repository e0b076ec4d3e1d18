"""What a log or a notebook keeps of the bars."""

import time

from perspectives_lib import progress


def test_quick_work_leaves_nothing_in_a_log(capsys):
    assert list(progress.bar(range(1000), "epoch 1/3", True)) == list(range(1000))
    assert capsys.readouterr().err == ""


def test_long_work_shows_in_a_log_without_moving_the_cursor(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LOG_EVERY_SECONDS", 0.001)
    for _ in progress.bar(range(2), "outer", True):
        for _ in progress.bar(range(3), "epoch 1/3", True):
            time.sleep(0.002)
    written = capsys.readouterr().err
    assert "epoch 1/3" in written
    assert "\x1b" not in written
