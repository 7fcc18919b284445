# goreleaser release --snapshot --clean
version: 2
project_name: understudy

before:
  hooks:
    - sh packaging/manuals.sh
    - sh packaging/library.sh

builds:
  - main: ./cmd/understudy
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/understudy/understudy/internal/ui/cli.stampedRelease=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - { src: docs/playing.md, strip_parent: true }
      - { src: packaging/generated/*, dst: manuals, strip_parent: true }
      - { src: "packaging/library/{{ .Os }}_{{ .Arch }}/*", dst: sdk, strip_parent: true }
      - { src: packaging/understudy.desktop, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The Understudy authors
    description: Peer-to-peer games that outlive their host
    license: MIT
    section: games
    contents:
      - { src: packaging/generated/understudy.6.gz, dst: /usr/share/man/man6/understudy.6.gz }
      - { src: packaging/generated/understudy.bash, dst: /usr/share/bash-completion/completions/understudy }
      - { src: packaging/generated/understudy.zsh, dst: /usr/share/zsh/vendor-completions/_understudy }
      - { src: packaging/generated/understudy.fish, dst: /usr/share/fish/vendor_completions.d/understudy.fish }
      - { src: packaging/understudy.desktop, dst: /usr/share/applications/understudy.desktop }
      - { src: packaging/understudy.service, dst: /usr/lib/systemd/system/understudy.service }
      - { src: LICENSE, dst: /usr/share/doc/understudy/copyright }

changelog:
  disable: true

# The files in dist/ are published by hand.
release:
  disable: true
