import os

import pytest

from tests import tools


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_an_installation_with_a_part_missing_skips(tmp_path, monkeypatch):
    scripts = {"pdflatex": "", "soffice": "", "soffice.bin": "", "gcc": "exit 1"}
    for name, script in (scripts | {"kpsewhich": '[ "$1" != booktabs.sty ]'}).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pytest.skip.Exception, match="booktabs"):
        tools.pdflatex("amsmath", "booktabs")
    for name, missing in {"soffice": "Calc", "gcc": "headers", "node": "node"}.items():
        with pytest.raises(pytest.skip.Exception, match=missing):
            tools.program(name)
