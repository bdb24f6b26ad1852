site_name: graphkit
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
hooks: [scripts/site_hooks.py]
theme:
  name: material
  font: false  # so that the site needs no network
  features: [navigation.sections, navigation.footer, content.code.copy]
plugins: [search, offline]
extra:
  polyfills: [assets/iframe-worker.js]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
nav:
  - Home: index.md
  - Tutorials:
      - The command line: tutorials/command-line.md
      - Python: tutorials/python.md
  - Guide:
      - guide/studies.md
      - guide/ingest.md
      - guide/embedding.md
      - guide/communities.md
      - guide/leaning.md
      - guide/placing.md
      - guide/explorer.md
      - guide/measures.md
      - guide/compare.md
      - guide/export.md
      - guide/cofollow.md
      - guide/audit.md
      - guide/scoring.md
      - guide/snowball.md
      - guide/simulate.md
      - guide/python.md
      - guide/large-graphs.md
  - Methods:
      - methods/papers.md
      - Vectors and communities: methods/communities.md
      - Leaning: methods/leaning.md
      - Null models: methods/null-models.md
      - The audit: methods/audit.md
      - benchmarks.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/columns.md
      - reference/input.md
      - reference/bluesky-data.md
      - reference/study-format.md
      - reference/terms.md
  - Project:
      - changelog.md
      - code.md
      - data.md
