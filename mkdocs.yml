site_name: learnsim
site_description: Simulate an entity that must decide what to learn, how hard, and when.
# So that the built site also opens from a folder.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Home: index.md
  - tutorial.md
  - Guides:
      - scenarios.md
      - data.md
      - own-models.md
      - tables.md
      - studies.md
      - policies.md
      - timing.md
      - pages.md
      - networks.md
      - gallery.md
      - plugins.md
  - Reference:
      - commands.md
      - Scenario reference: reference.md
      - api.md
  - Background:
      - model.md
      - findings.md
      - performance.md
      - architecture.md

validation:
  omitted_files: warn
  anchors: warn

theme:
  name: material
  font: false  # or it would fetch its fonts from another host
  icon:
    logo: material/chart-timeline
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

extra_css: [assets/manual.css]
extra_javascript: [assets/search.js]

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
          paths: [simulation, analysis]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            show_attribute_values: false
            show_labels: false
            merge_init_into_class: true
            filters: ["!^_"]
