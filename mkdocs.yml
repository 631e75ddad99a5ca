site_name: kmpsvm
site_dir: build/site
use_directory_urls: false  # so that the site opens from the disk
theme:
  name: readthedocs
  highlightjs: false  # It would be fetched from another site.
nav:
  - index.md
  - Tutorials:
      - experiments.md
      - study.md
      - notebooks.md
      - tutorial.md
      - gestures.md
      - vibration.md
  - concepts.md
  - errors.md
  - Research:
      - methods.md
      - pursuit.md
      - feature-selection.md
      - plugins.md
      - claims.md
      - readings.md
      - results.md
      - verify.md
      - figures.md
      - cluster.md
  - Practice:
      - data-files.md
      - recordings.md
      - fitting.md
      - statistics.md
      - compact.md
      - export.md
      - models.md
  - python.md
  - benchmarks.md
  - reference.md
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - mkdocs-click
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members: false
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            merge_init_into_class: true
