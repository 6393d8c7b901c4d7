"""Every relative link in the pages, and every page that the code names, leads somewhere."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.support import ROOT

DOCS = ROOT / "docs"
# A release's files never change, whatever becomes of the pages that they name.
RELEASES = ROOT / "tests/compatibility/releases"
SOURCES = ("examples", "infra", "k8s", "libs", "protos", "scripts", "services", "tests")

PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md"), *ROOT.glob("libs/**/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    found = re.findall(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"', prose(page))
    return [link for pair in found if not re.match(r"\w+:", link := "".join(pair))]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def target(page, link):
    path = link.partition("#")[0]
    return Path(os.path.normpath(page.parent / path)) if path else page


def broken(page, links):
    def leads_somewhere(link):
        file, anchor = target(page, link), link.partition("#")[2]
        return file.exists() and (not anchor or anchor in anchors(file))

    return [link for link in links if not leads_somewhere(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert broken(page, links(page)) == []


def test_every_page_that_the_code_names_exists():
    files = [ROOT / "docker-compose.yml", *(file for folder in SOURCES for file in (ROOT / folder).rglob("*.*"))]
    named = {
        name.decode()
        for file in files
        if file.is_file() and file.suffix != ".pyc" and not file.is_relative_to(RELEASES)
        for name in re.findall(rb"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", file.read_bytes())
    }
    assert "docs/observability.md" in named
    assert broken(ROOT / "README.md", sorted(named)) == []


def test_the_readme_lists_every_page():
    index = ROOT / "README.md"
    assert set(DOCS.rglob("*.md")) - {target(index, link) for link in links(index)} == set()


def test_every_picture_is_shown():
    shown = {target(page, link) for page in PAGES for link in links(page)}
    assert set((DOCS / "pictures").iterdir()) - shown == set()


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The host's `queue`\n```\n# Comment\n```\n"
        '[a](#the-hosts-queue) [b](page.md#comment) [c](gone.md) [d](https://example.org) <img src="gone.png">'
    )
    assert broken(page, links(page)) == ["page.md#comment", "gone.md", "gone.png"]
