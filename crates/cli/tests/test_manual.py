"""The manual is true to the product: its examples run, it names every option, and its links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("crates/*/README.md")])
BLOCK = re.compile(r"^```(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", text(page))


@each_page
@pytest.mark.skipif(os.name != "posix", reason="needs sh")
def test_the_examples_run(page, built, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(built), prepend=os.pathsep)
    names = {}
    for fence, code in BLOCK.findall(text(page)):
        match fence.split():
            case ["text"] | [_, "ignore"]:
                pass
            case ["sh"]:
                subprocess.run(["sh", "-exc", code], check=True)
            case ["toml"]:
                Path("scene.toml").write_text(code, encoding="utf-8")
                subprocess.run(["gaussmap", "generate", "scene.toml"], check=True)
            case ["python"]:
                exec(code, names)
            case ["pycon"]:
                session = doctest.DocTestParser().get_doctest(code, names, page.name, None, None)
                outcome = doctest.DocTestRunner().run(session, clear_globs=False)
                assert (outcome.attempted > 0, outcome.failed) == (True, 0)
                names = session.globs
            case ["rust"]:
                facade = [f"--extern=gaussmap={built / 'libgaussmap.rlib'}", f"-Ldependency={built / 'deps'}"]
                line = ["rustc", "--edition=2024", "--deny=warnings", *facade, "-o", "example", "-"]
                subprocess.run(line, input=code, encoding="utf-8", check=True)
                subprocess.run(["./example"], check=True)
            case _:
                pytest.fail(f"a block of `{fence}` cannot be run: mark it `text`, or add `ignore`")


def test_every_command_and_option_is_named(command):
    def options(text):
        return set(re.findall(r"--[a-z][a-z-]*", text))

    shared, *sections = re.split(r"^## (?=[a-z]+$)", text(ROOT / "docs/commands.md"), flags=re.MULTILINE)
    sections = dict(section.split("\n", 1) for section in sections)
    overview = command("--help")
    assert set(sections) == set(re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE)) - {"help"}
    assert options(overview) <= options(shared)
    for name, section in sections.items():
        # These two share the options of `train`, which states them once.
        borrowed = sections["train"] if name in ("evaluate", "describe") else ""
        assert options(command(name, "--help")) <= options(shared + borrowed + section), name


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], path
