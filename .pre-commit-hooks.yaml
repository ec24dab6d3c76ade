- id: harnesscheck
  name: harnesscheck
  description: Checks the gates, scores and records of an agent or evaluation harness, without running it.
  entry: harnesscheck check
  language: python
  # A fault can span files that the commit did not touch, so the whole repository is read.
  pass_filenames: false
  always_run: true
