version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: handlers -> jobs -> analysis -> otcore.
    depguard:
      rules:
        otcore:
          files: ["**/internal/otcore/**", "!$test"]
          list-mode: lax
          allow: [github.com/wasserstat/wasserstat/internal/otcore]
          deny:
            - { pkg: github.com, desc: "otcore is mathematics only" }
            - { pkg: go.uber.org, desc: "otcore does not log" }
            - { pkg: encoding/json, desc: "otcore knows no format" }
            - { pkg: net, desc: "otcore does no I/O" }
            - { pkg: os, desc: "otcore does no I/O" }
        leaves:
          files:
            - "**/internal/dataset/**"
            - "**/internal/figure/**"
            - "**/internal/format/**"
            - "**/internal/store/**"
            - "**/internal/table/**"
          deny:
            - { pkg: github.com/wasserstat/wasserstat/internal/analysis, desc: "a leaf imports no layer" }
            - { pkg: github.com/wasserstat/wasserstat/internal/jobs, desc: "a leaf imports no layer" }
            - { pkg: github.com/wasserstat/wasserstat/internal/handlers, desc: "a leaf imports no layer" }
        analysis:
          files: ["**/internal/analysis/**"]
          deny:
            - { pkg: github.com/wasserstat/wasserstat/internal/store, desc: "analyses read through a Catalog" }
            - { pkg: github.com/wasserstat/wasserstat/internal/jobs, desc: "imports run one way" }
            - { pkg: github.com/wasserstat/wasserstat/internal/handlers, desc: "imports run one way" }
        jobs:
          files: ["**/internal/jobs/**"]
          deny:
            - { pkg: github.com/wasserstat/wasserstat/internal/handlers, desc: "imports run one way" }
            - { pkg: net/http, desc: "HTTP belongs to handlers" }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/wasserstat/wasserstat]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
