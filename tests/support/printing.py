"""Reads where the words of a PDF stand."""

import subprocess
from itertools import combinations
from xml.etree import ElementTree

from tests.support.machine import program


def overprinted(pdf):
    """The pairs of words that share a place, and the words that run off their page."""
    done = subprocess.run(
        [program("pdftotext"), "-bbox", "-", "-"], input=pdf, capture_output=True, check=True
    )
    found = []
    for page in ElementTree.fromstring(done.stdout).iterfind(".//{*}page"):
        words = [
            (word.text, *(float(word.get(key)) for key in ("xMin", "xMax", "yMin", "yMax"))) for word in page
        ]
        found += (text for text, _, right, *_ in words if right > float(page.get("width")) - 40)
        found += (
            (first[0], second[0])
            for first, second in combinations(words, 2)
            if min(first[2], second[2]) - max(first[1], second[1]) > 0.5
            and min(first[4], second[4]) - max(first[3], second[3]) > 5
        )
    return found
