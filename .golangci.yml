version: "2"
run:
  build-tags: [lab]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, copyloopvar, bodyclose, forbidigo]
  settings:
    misspell:
      ignore-rules: [cancelled]
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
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
          files: ["**/games/**", "**/failover/**", "**/topology/**", "**/clock/**", "**/internal/core/**", "**/internal/browser/*.go", "**/internal/session/**", "**/internal/verify/sim/**", "!**/clock/ntp.go", "!$test"]
          list-mode: lax
          allow: [net/netip]
          deny:
            - { pkg: net, desc: pure packages have no sockets }
            - { pkg: os, desc: pure packages have no files }
            - { pkg: syscall, desc: pure packages do not call the system }
            - { pkg: log, desc: pure packages return what they have to say }
            - { pkg: sync, desc: pure packages have no goroutines }
            - { pkg: context, desc: pure packages have no goroutines }
            - { pkg: math/rand, desc: pure packages have no global random source }
            - { pkg: crypto/rand, desc: pure packages are handed a seed }
        # Each layer may import, of this module, only what it lists.
        protocol: # failover, topology and clock need only the encoding
          files: ["**/failover/**", "**/topology/**", "**/clock/**", "!$test"]
          list-mode: lax
          deny: &ours [{ pkg: github.com/understudy/understudy, desc: "imports point down the layers; see docs/architecture.md" }]
          allow: [
            &failover github.com/understudy/understudy/failover,
            &topology github.com/understudy/understudy/topology,
            &clock github.com/understudy/understudy/clock,
            &games github.com/understudy/understudy/games,
            &codec github.com/understudy/understudy/internal/core/codec,
          ]
        core: # the pure core
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *failover, *topology, *clock,
            *games,
            &core github.com/understudy/understudy/internal/core,
          ]
        simulator: # it drives the core with no node
          files: ["**/internal/verify/sim/**", "**/testnet/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core,
            &sim github.com/understudy/understudy/internal/verify/sim,
            &testnet github.com/understudy/understudy/testnet,
          ]
        net: # sockets, with no knowledge of rooms
          files: ["**/internal/net/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            &net github.com/understudy/understudy/internal/net,
            &plain github.com/understudy/understudy/internal/core/plain,
            github.com/understudy/understudy/internal/core/channel,
            github.com/understudy/understudy/internal/core/wire,
          ]
        module: # WebAssembly games
          files: ["**/internal/module/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *core,
            &module github.com/understudy/understudy/internal/module,
          ]
        session: # a seat as JSON
          files: ["**/internal/session/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *core, &session github.com/understudy/understudy/internal/session]
        node: # the native driver, and the library
          files: ["**/node/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *failover, *topology, *clock, *core, *session, *module, *net, github.com/understudy/understudy/internal/record/bookmark]
        browser: # the driver in a page
          files: ["**/internal/browser/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *clock, *core, *session, *module, github.com/understudy/understudy/internal/browser]
        members: # only the drivers hold a member; the rest reach a room through node
          files: ["**/internal/ui/**", "**/internal/record/**", "**/internal/serve/**", "**/internal/ai/**", "**/sdk/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/understudy/understudy/internal/core/member, desc: reach a room through node }
            - { pkg: github.com/understudy/understudy/internal/core/machine, desc: reach a room through node }
        phones: # the one part of the library that carries the page
          files: ["**/node/phones/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            &node github.com/understudy/understudy/node,
            &web github.com/understudy/understudy/internal/ui/web,
          ]
        record: # replays, results and saves
          files: ["**/internal/record/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *core, *node, &record github.com/understudy/understudy/internal/record]
        serve: # the dedicated server
          files: ["**/internal/serve/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *core, *node, *record,
            &listen github.com/understudy/understudy/internal/net/listen,
            &serve github.com/understudy/understudy/internal/serve,
          ]
        clients: # the terminal and --json
          files: ["**/internal/ui/tui/**", "**/internal/ui/jsonio/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *node, *session, *plain, github.com/understudy/understudy/internal/record/replay]
        libunderstudy:
          files: ["**/sdk/c/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *node, *session, github.com/understudy/understudy/internal/net/identity, github.com/understudy/understudy/sdk/c]
        ui: # the other interfaces; cli puts all together and may import any
          files: ["**/internal/ui/**", "!**/internal/ui/cli/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *core, *session, *node, *record, *listen, github.com/understudy/understudy/internal/ui/web/site]
        ai: # programs that play
          files: ["**/internal/ai/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *core, *net, *module, *session, *node, *record, *web,
            &ai github.com/understudy/understudy/internal/ai,
            &jsonio github.com/understudy/understudy/internal/ui/jsonio,
          ]
        verify: # it tests the program from outside
          files: ["**/internal/verify/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *net, *module, *session, *node, *record, *jsonio, *web, *testnet,
            &verify github.com/understudy/understudy/internal/verify,
          ]
        examples: # they use only what a reader can
          files: ["**/examples/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *failover, *topology, *clock, *testnet, *node]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(games|failover|topology|clock|internal/core|internal/session|internal/verify/sim)/
      - linters: [forbidigo]
        path: _test\.go$|^clock/ntp\.go$
      # A table that is built once is as good as a constant.
      - linters: [depguard]
        path: ^games/gomoku/rules/shapes\.go$
        text: "'sync'"
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
