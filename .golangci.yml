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
          files: ["**/games/**", "**/failover/**", "**/topology/**", "**/clock/**", "**/internal/core/**", "**/internal/browser/*.go", "**/internal/ui/page/**", "**/internal/verify/sim/**", "!**/clock/ntp.go", "!$test"]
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
        simulator: # it drives the core with no live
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
        live: # the driver
          files: ["**/internal/live/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *net,
            &live github.com/understudy/understudy/internal/live,
          ]
        node: # the library
          files: ["**/node/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *failover, *topology, *clock, *core, *module, *live]
        phones: # the one part of it that carries the page
          files: ["**/node/phones/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *live,
            &node github.com/understudy/understudy/node,
            &web github.com/understudy/understudy/internal/ui/web,
          ]
        record: # replays, results and saves
          files: ["**/internal/record/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *live,
            &record github.com/understudy/understudy/internal/record,
          ]
        serve: # the dedicated server
          files: ["**/internal/serve/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *live, *record,
            &listen github.com/understudy/understudy/internal/net/listen,
            &serve github.com/understudy/understudy/internal/serve,
          ]
        clients: # the terminal and --json reach a room through node alone
          files: ["**/internal/ui/tui/**", "**/internal/ui/jsonio/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *node, *plain,
            &controls github.com/understudy/understudy/internal/ui/controls,
            &opjson github.com/understudy/understudy/internal/ui/opjson,
            &replay github.com/understudy/understudy/internal/record/replay,
          ]
        libunderstudy: # and so does the C library
          files: ["**/sdk/c/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *node, *opjson, github.com/understudy/understudy/internal/ui/jsonio, github.com/understudy/understudy/internal/net/identity, github.com/understudy/understudy/sdk/c]
        ui: # the other interfaces; cli puts all together and may import any
          files: ["**/internal/ui/**", "!**/internal/ui/cli/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *failover, *topology, *clock, *core, *live, *node, *record, *listen, *controls, *opjson, *web, &page github.com/understudy/understudy/internal/ui/page]
        browser: # the driver in a page
          files: ["**/internal/browser/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*games, *clock, *core, *module, *page, github.com/understudy/understudy/internal/browser]
        ai: # programs that play
          files: ["**/internal/ai/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *net, *module, *live, *record, *opjson, *web,
            &ai github.com/understudy/understudy/internal/ai,
            &jsonio github.com/understudy/understudy/internal/ui/jsonio,
          ]
        verify: # it tests the program from outside
          files: ["**/internal/verify/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [
            *games, *failover, *topology, *clock, *core, *net, *module, *live, *node, *record, *jsonio, *web, *testnet,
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
        path-except: ^(games|failover|topology|clock|internal/core|internal/ui/page|internal/verify/sim)/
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
