"""Adapt the docstrings, which are written for help(), to the site."""

import re

import griffe

DOCTEST = re.compile(r"^(Examples\n-+\n)?(>>> .*(?:\n.+)*)", re.MULTILINE)
SUBSCRIPT = re.compile(
    r"``.*?``|^>>> .*(?:\n.+)*|(?<![A-Za-z_])([A-Za-zΣλ])_([A-Za-z]{1,2})(?![A-Za-z_])", re.MULTILINE
)


class ForTheSite(griffe.Extension):
    def on_instance(self, *, obj, **_):
        """Set X_C with a subscript, and fence the bare doctests, which Markdown would take for quotations."""
        if obj.docstring:
            text = SUBSCRIPT.sub(lambda m: f"{m[1]}<sub>{m[2]}</sub>" if m[1] else m[0], obj.docstring.value)
            obj.docstring.value = DOCTEST.sub(lambda m: m[0] if m[1] else f"```pycon\n{m[2]}\n```", text)

    def on_class_members(self, *, cls, **_):
        """A cached table is read as an attribute, so it must not be shown as a call."""
        for name, member in list(cls.members.items()):
            if any(str(each.value) == "cached_table" for each in getattr(member, "decorators", ())):
                table = griffe.Attribute(name, lineno=member.lineno, docstring=member.docstring)
                cls.set_member(name, table)
