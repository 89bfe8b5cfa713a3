version: "2"
run:
  build-tags: [oracle, lab, peers, prometheus, browser, packages, ceph]
linters:
  default: standard
  enable: [bodyclose, errorlint, gocognit, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [normalise]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
