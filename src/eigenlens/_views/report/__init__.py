"""The report and the lesson: words, tables and figures around numbers that other layers compute."""
