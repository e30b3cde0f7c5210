# `go test ./docs -run Lint` is the other half of the lint, and `.ci/run lint` runs both. It holds the type
# switches over flow.Spec outside package flow, which gochecksumtype cannot see from here, and the rules of plain code.
version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gochecksumtype
    - gocritic
    - gocognit
    - intrange
    - lll
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      check: [switch, map]
      default-signifies-exhaustive: false
      # Every enum is held, a new one too, but for other modules' and these, of which a switch means to pick a few.
      ignore-enum-types: >-
        ^(reflect|time|syscall|go/|net/|io/|golang\.org/|gopkg\.in/|go\.lsp\.dev/|charm\.land/|github\.com/(google|yuin|dop251|anthropics|sashabaranov|charmbracelet)/)|/(faults\.Code|findings\.Role|syntax\.(Kind|Style)|styled\.Style|catalog\.Ability|agent\.\w+|engine\.Type|swarm\.\w+|wire\.(Kind|Stop)|card\.name)$
    gochecksumtype:
      default-signifies-exhaustive: false
    lll:
      line-length: 140
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(|f|ln)|println|os\.Std(out|err))$
          msg: print through the command's writers, which escape control characters
    gocritic:
      disabled-checks: [argOrder]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: (_test|/main)\.go$
        linters: [forbidigo]
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/combo-flows/combo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
