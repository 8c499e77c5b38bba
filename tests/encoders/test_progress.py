import sys

from pointspeak import progress


def test_nothing_is_drawn_into_a_file(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    assert list(progress.track("abc", "Reading")) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_bars_go_to_the_terminal_and_results_stay_on_standard_output(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    progress._display.cache_clear()
    for letter in progress.track("abc", "Reading [red]"):
        list(progress.track(range(2), "Inner"))
        print(letter)
    progress._display.cache_clear()
    out, err = capsys.readouterr()
    assert out == "a\nb\nc\n"
    assert "Reading [red]" in err
    assert "Inner" in err
