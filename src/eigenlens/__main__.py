"""``python -m eigenlens`` is the ``eigenlens`` command."""

from eigenlens._cli import main

if __name__ == "__main__":
    main()
