"""Docstrings hold their examples as bare doctests, which Markdown would take for quotations."""

import re

import griffe

DOCTEST = re.compile(r"^(?:Examples\n-+\n)?(>>> .*(?:\n.+)*)", re.MULTILINE)


class FenceDoctests(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            text = obj.docstring.value
            obj.docstring.value = DOCTEST.sub(
                lambda found: found[0] if found[0] != found[1] else f"```pycon\n{found[1]}\n```", text
            )
