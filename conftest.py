"""Tests and doctests expect English, whatever the developer's locale."""

import os

# Set on import, so that it holds for fixtures of any scope and for child processes too.
os.environ["LC_MESSAGES"] = "C"
if setting := os.environ.pop("LC_ALL", None):
    os.environ["LC_CTYPE"] = setting
