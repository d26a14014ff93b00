"""The manual's files, commands and snippets, run as a reader would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from docs.write_reference import pages
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "data" / "README.md"]
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PLAIN_COMMAND = re.compile(
    r"""fnett (?P<arguments>(?:[\w ./=,:-]|"[^"$`]*")+?)(?: > (?P<file>\S+))?(?: +#.*)?"""
)


def steps(page):
    fences = FENCE.findall(page.read_text(encoding="utf-8"))
    return [fence for fence in fences if fence[1] or fence[0] in ("sh", "python")]


def run_lines(text, fnett):
    """Plain commands run in this process, which saves starting Python. A shell does all the rest."""
    for line in text.replace("\\\n", "").splitlines():
        if plain := PLAIN_COMMAND.fullmatch(line):
            printed = fnett(*shlex.split(plain["arguments"])).stdout
            if plain["file"]:
                Path(plain["file"]).write_text(printed, encoding="utf-8")
        else:
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", line], capture_output=True, text=True)
            assert done.returncode == 0, line + done.stderr


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, fnett, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("FNETT_DATA", raising=False)
    monkeypatch.setenv("JOBLIB_MULTIPROCESSING", "0")  # the other tests have the other cores
    fnett("examples", ".")
    names = {}
    for language, title, text in steps(page):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "sh":
            run_lines(text, fnett)
        else:
            exec(compile(text, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", FENCE.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_generated_pages_are_current():
    for name, text in pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run `make docs`"
