from robomem.jobs.progress import track


def test_a_slow_start_does_not_count_towards_the_time_left(monkeypatch, capsys):
    times = iter([0, 600, 610, 620, 630, 640])
    monkeypatch.setattr("robomem.jobs.progress.time.monotonic", lambda: next(times, 640))
    assert list(track("abcde", "work", 5)) == list("abcde")
    assert capsys.readouterr().err.splitlines() == [
        "work: 0/5",
        "work: 2/5, about 0:00:30 left",
        "work: 4/5, about 0:00:10 left",
        "work: 5/5 in 0:10:40",
    ]
