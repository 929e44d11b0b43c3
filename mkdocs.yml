site_name: Kernel PCA Lab
site_description: See how far kernel PCA can be trusted.
site_dir: build/site
use_directory_urls: false # so that the built pages open from a folder too

theme:
  name: material
  font: false # the theme's fonts come from another host
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: google
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial: tutorial/index.md
  - How to:
      - how-to/install.md
      - how-to/your-data.md
      - how-to/monitor.md
      - how-to/python.md
      - how-to/scikit-learn.md
      - how-to/feature-space.md
      - how-to/other-tools.md
      - how-to/teach.md
      - how-to/write-a-lesson.md
      - how-to/host.md
  - Explanation:
      - explanation/mathematics.md
      - explanation/guarantees.md
      - explanation/verdicts.md
      - explanation/tail.md
      - explanation/alarms.md
      - explanation/kernel-methods.md
      - explanation/solvers.md
  - Reference:
      - reference/pages.md
      - reference/command-line.md
      - reference/columns.md
      - reference/kernels.md
      - reference/files.md
      - reference/exports.md
      - reference/models.md
      - reference/lessons.md
      - reference/settings.md
      - reference/limits.md
      - reference/results.md
      - reference/performance.md
      - reference/compatibility.md
      - Python API:
          - reference/api/core.md
          - reference/api/paper.md
          - reference/api/estimators.md
          - reference/api/rkhs.md
          - reference/api/tables.md
