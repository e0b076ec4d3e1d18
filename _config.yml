title: Perspectives
author: The Perspectives authors
copyright: "2026"
only_build_toc_files: true
bibtex_bibfiles: [references.bib]

execute:
  execute_notebooks: force
  timeout: 300

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  recursive_update: true
  local_extensions:
    fresh_notebooks: book/_ext
    readable_pages: book/_ext
  config:
    bibtex_reference_style: author_year
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_output_stderr: remove
    nb_render_markdown_format: myst
    html_context: {default_mode: auto}
    html_theme_options: {navbar_persistent: []}
    myst_heading_anchors: 3
