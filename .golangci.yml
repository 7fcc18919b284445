version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, copyloopvar, bodyclose, forbidigo]
  settings:
    misspell:
      ignore-rules: [cancelled]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|NewTimer|NewTicker)$
          msg: pure packages are handed the time
    depguard:
      rules:
        games:
          files: ["**/games/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/understudy/understudy/games, github.com/understudy/understudy/internal/module/abi]
        game-interface:
          files: ["**/games/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        pure:
          files:
            - "**/failover/**"
            - "**/topology/**"
            - "**/internal/core/room/**"
            - "**/internal/core/rollback/**"
            - "**/internal/core/peer/**"
            - "**/internal/core/wire/**"
            - "!$test"
          deny:
            - { pkg: net, desc: pure packages have no sockets }
            - { pkg: os, desc: pure packages have no files }
            - { pkg: sync, desc: pure packages have no goroutines }
            - { pkg: math/rand, desc: pure packages have no global random source }
            - { pkg: github.com/understudy/understudy/node, desc: imports point away from the drivers }
            - { pkg: github.com/understudy/understudy/internal/net/transport, desc: pure packages have no sockets }
        node:
          files: ["**/node/**", "!$test"]
          deny:
            - { pkg: github.com/understudy/understudy/internal/ui/tui, desc: user interfaces import node }
            - { pkg: github.com/understudy/understudy/internal/ui/web, desc: user interfaces import node }
            - { pkg: github.com/understudy/understudy/internal/ui/cli, desc: user interfaces import node }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(games|internal/(failover|topology|room|rollback|peer|wire))/
      - linters: [forbidigo]
        path: _test\.go$
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
