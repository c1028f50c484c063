"""``eigenlens open``: a page on this computer that edits ``Options`` and shows a ``Summary``."""
