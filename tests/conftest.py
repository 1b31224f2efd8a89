import pytest

pytest.register_assert_rewrite("support")

from support.screen import Screen  # noqa: E402


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own files, or asks a symbol server."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    for name in ("DEBUGINFOD_URLS", "NO_COLOR", "LINES", "COLUMNS", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def screen():
    """Starts ltui in a terminal: screen(*arguments, size=(120, 40), env=None, cwd=None)."""
    started = []

    def start(*arguments, **settings):
        started.append(Screen(*arguments, **settings))
        return started[-1]

    yield start
    for terminal in started:
        terminal.close()
