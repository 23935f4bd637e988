"""The outside programs that tests use. A test skips if any part that it needs is missing."""

import shutil
import subprocess
from pathlib import Path

import pytest


def program(name):
    """Return the path of a program."""
    path = shutil.which(name) or pytest.skip(f"needs {name}")
    if name == "soffice" and not has_calc(path):
        pytest.skip("needs LibreOffice Calc")
    if name == "gcc" and not succeeds(path, "-E", "-xc", "-", input=b"#include <math.h>\n"):
        pytest.skip("needs the headers of the C library")
    return path


def pdflatex(*packages):
    """Return the path of pdflatex, which must have these LaTeX packages."""
    path, search = program("pdflatex"), program("kpsewhich")
    for file in ["article.cls", *(f"{package}.sty" for package in packages)]:
        if not succeeds(search, file):
            pytest.skip(f"needs LaTeX's {file}")
    return path


def has_calc(soffice):
    """Linux distributions pack Calc apart from soffice. Other installations are whole."""
    folder = Path(soffice).resolve().parent
    return not (folder / "soffice.bin").exists() or any(folder.glob("scalc*"))


def succeeds(*command, input=b""):
    return subprocess.run(command, input=input, capture_output=True).returncode == 0
