site_name: eigenlens
site_description: Principal component analysis that you can trust and understand
use_directory_urls: false
strict: true
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]
extra_css: [site.css]

theme:
  name: material
  font: false
  palette: {primary: white, accent: blue}
  icon: {logo: material/chart-scatter-plot}
  features: [navigation.sections, navigation.footer, toc.integrate, content.code.copy, search.highlight]

plugins:
  - search: {lang: [en, ja]}
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false}
            docstring_section_style: list
            extensions: [docs/site_docstrings.py]
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

markdown_extensions:
  - admonition
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

nav:
  - Start: [index.md, app.md, first-analysis.md]
  - Your table: [reading-files.md, preparing.md, choosing-and-checking.md, large-data.md]
  - Jobs:
      - segments.md
      - categories.md
      - groups.md
      - questionnaire.md
      - spectra-and-monitoring.md
      - counts.md
      - serving.md
      - without-rows.md
  - Showing it: [report-and-lesson.md, explorer.md, gallery.md]
  - Background: [mathematics.md, rules.md, accuracy.md, performance.md, other-tools.md]
  - Look up: [command.md, reference.md, model-format.md, compatibility.md, changelog.md]
  - 日本語: [app.ja.md, first-analysis.ja.md, mathematics.ja.md]
