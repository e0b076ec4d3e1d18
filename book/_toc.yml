format: jb-book
root: index
parts:
  - caption: The study
    chapters:
      - file: coverage
      - file: method
      - file: discussion
      - file: questions
  - caption: Architectures (Heinisch et al. 2023)
    chapters:
      - file: notebooks/spectrum_architectures
      - file: notebooks/spectrum_data
      - file: notebooks/spectrum_table3
      - file: notebooks/spectrum_table4
      - file: notebooks/spectrum_table5
      - file: notebooks/spectrum_table6
      - file: notebooks/spectrum_table7
      - file: notebooks/spectrum_table8
      - file: notebooks/spectrum_gain
      - file: notebooks/spectrum_annotator_use
  - caption: Annotator bias (Thorn Jakobsen et al. 2022)
    chapters:
      - file: notebooks/bias_design
      - file: notebooks/bias_rates
      - file: notebooks/bias_tests
      - file: notebooks/bias_agreement
      - file: notebooks/bias_examples
      - file: notebooks/bias_pilot
      - file: notebooks/bias_firmness
      - file: notebooks/bias_cross_topic
      - file: notebooks/bias_whole_corpus
      - file: notebooks/bias_transfer
  - caption: Beyond the papers
    chapters:
      - file: notebooks/what_works
      - file: notebooks/carry_over
      - file: notebooks/beyond_adapters
      - file: notebooks/beyond_newcomers
  - caption: Your own annotations
    chapters:
      - file: notebooks/tutorial
      - file: guide/experiments
      - file: guide/own_data
      - file: guide/files
      - file: guide/audit
      - file: guide/transfer
      - file: guide/sep_scale
      - file: guide/models
  - caption: Guide
    chapters:
      - file: guide/install
      - file: guide/running
      - file: guide/gpu
      - file: guide/ukp
      - file: guide/api
      - file: guide/performance
      - file: guide/development
  - caption: Appendix
    chapters:
      - file: notebooks/spectrum_departures
      - file: notebooks/differences
      - file: references
