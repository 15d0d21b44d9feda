"""What goes through a pipe is UTF-8."""

import pytest

LOCALES = {
    "as it is": {},
    "C": {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "Windows' code page": {"PYTHONIOENCODING": "cp1252"},
}


@pytest.mark.parametrize("env", LOCALES.values(), ids=LOCALES)
def test_case_77_a_pipe_gets_utf_8(home, project, env):
    home.claude(project).chat("合計を直して", "切り上げますか？")
    assert "合計を直して" in home.run("resume", cwd=project, env=env).stdout
    home.configure('"設定" = 1')
    assert "設定" in home.run("resume", cwd=project, env=env).stderr
