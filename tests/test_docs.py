import re
import subprocess
import sys

from engine import paths

PAGES = [paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md"))]


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_python_example_runs(tmp_path):
    example = re.search(
        r"```python\n(.*?)```", (paths.ROOT / "docs" / "commands.md").read_text("utf-8"), re.S
    )[1]
    result = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, cwd=tmp_path)
    assert "Los Angeles" in result.stdout, result.stderr
