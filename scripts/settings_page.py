"""Prints docs/settings.md with its tables remade from the --help of a program: settings_page.py PROGRAM"""

import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

HEADING = "## The keys\n"
ENTRY = re.compile(r"^  (\w+)\.(\w+) = (.*?)(?:  \[(.*)\])?\n      (.*)$", re.MULTILINE)

page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text(encoding="utf-8")
print(page.partition(HEADING)[0] + HEADING, end="")
entries = ENTRY.findall(subprocess.check_output([sys.argv[1], "--help"], text=True))
for section, keys in groupby(entries, lambda entry: entry[0]):
    print(f"\n### [{section}]\n\n| Key | Default | Range | Meaning |\n|---|---|---|---|")
    for _, key, default, allowed, meaning in keys:
        print(
            "|",
            " | ".join([f"`{key}`", default, allowed.replace("|", ", "), meaning.replace("|", r"\|")]),
            "|",
        )
