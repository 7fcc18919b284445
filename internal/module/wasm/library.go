//go:build !wasip1

package wasm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// maxLoaded limits the modules that one process compiles, and maxHeldBytes their files and packages.
	maxLoaded    = 64
	maxHeldBytes = maxLoaded * wire.MaxModule
)

// A Library is the modules of a data folder. It is safe for concurrent use.
//
//	modules/NAME.wasm         put there by the user, and shown in the lobby
//	modules/NAME.zip, NAME/   a package, likewise
//	modules/played/HASH.wasm  hosted or fetched, kept for replays and rejoining
//	cache/                    compiled code
type Library struct {
	// Needed, unless nil, returns the digests that saves and replays name. Set it before any use.
	Needed func() (map[string]bool, error)
	// Packed, unless nil, is told what a package sends, whenever that changes. Set it before any use.
	Packed func(path string, contents bundle.Contents)

	dataDir string // "" stores nothing
	runtime func() wazero.Runtime

	loaded sync.Map // from digest to held
	opened sync.Map // from a game's name to the path by which it was opened
	told   sync.Map // from a package's path to what Packed was last told

	compiling sync.Mutex
	// compiled is by the module's own digest, so packages that differ only in their clients share one.
	compiled  map[string]*module
	heldBytes int64
}

// held is a module or a package that is ready.
type held struct {
	source   []byte
	gameType *games.Type
	module   *module // nil for a state room
}

// NewLibrary does no work until a module is needed.
func NewLibrary(dataDir string) *Library {
	l := &Library{dataDir: dataDir, compiled: map[string]*module{}}
	l.runtime = sync.OnceValue(func() wazero.Runtime { return newRuntime(l.path("cache")) })
	return l
}

func (l *Library) path(parts ...string) string {
	if l.dataDir == "" {
		return ""
	}
	return filepath.Join(append([]string{l.dataDir}, parts...)...)
}

// files returns the path of each of the user's modules and packages, by its file's name.
func (l *Library) files() map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(l.path("modules")) // With no folder there are none.
	for _, entry := range entries {
		name, path := strings.ToLower(entry.Name()), l.path("modules", entry.Name())
		switch kind := filepath.Ext(name); {
		case strings.HasPrefix(name, "."):
		case !entry.IsDir() && (kind == ".wasm" || kind == ".zip"):
			files[strings.TrimSuffix(name, kind)] = path
		case name != "played" && holdsPackage(path):
			files[name] = path
		}
	}
	return files
}

// menu is files with those that were opened under their games' names, which is how a room knows them.
func (l *Library) menu() map[string]string {
	files := l.files()
	for name, path := range l.opened.Range {
		if name != stateroom.Name || !slices.Contains(slices.Collect(maps.Values(files)), path.(string)) {
			maps.DeleteFunc(files, func(_, listed string) bool { return listed == path })
			files[name.(string)] = path.(string)
		}
	}
	return files
}

// Names lists the user's modules.
func (l *Library) Names() []string { return slices.Sorted(maps.Keys(l.menu())) }

// Has reports whether there is something to open by a name, though Names may not list it.
func (l *Library) Has(name string) bool {
	_, err := os.Stat(l.Path(name))
	return err == nil
}

// Open readies a module, by one of Names or by the path of a module or a package.
func (l *Library) Open(nameOrPath string) (*games.Type, string, error) {
	path := l.Path(nameOrPath)
	source, contents, err := readToSend(path)
	if err == nil {
		err = l.Add(digestOf(source), source)
	}
	if err != nil {
		return nil, "", fmt.Errorf("the game module %q cannot be used: %w", nameOrPath, err)
	}
	l.tell(path, contents)
	digest := digestOf(source)
	l.opened.Store(l.Find(digest).Name, path)
	return l.Find(digest), digest, nil
}

func (l *Library) tell(path string, contents bundle.Contents) {
	if before, _ := l.told.Swap(path, contents.String()); l.Packed != nil && contents.Files > 0 && before != contents.String() {
		l.Packed(path, contents)
	}
}

// Resend returns the digest under which a module that is ready may go to
// players. It differs for a package that was stored with more than they need.
func (l *Library) Resend(digest string) (string, error) {
	if !bundle.Is(l.Bytes(digest)) {
		return digest, nil
	}
	source, contents, err := bundle.Repack(l.Bytes(digest))
	if err != nil {
		return "", err
	}
	l.tell("the saved package", contents)
	return digestOf(source), l.Add(digestOf(source), source)
}

// Path returns the file of a module that Names lists, in any letter case, or else the name as it is.
func (l *Library) Path(name string) string {
	return cmp.Or(l.menu()[strings.ToLower(name)], l.files()[strings.ToLower(name)], name)
}

func digestOf(source []byte) string {
	sum := sha256.Sum256(source)
	return hex.EncodeToString(sum[:])
}

func (l *Library) find(digest string) held {
	h, _ := l.loaded.Load(digest)
	found, _ := h.(held)
	return found
}

// Find returns a module that is ready, or nil. It never blocks.
func (l *Library) Find(digest string) *games.Type { return l.find(digest).gameType }

// ForReplay is Find with no limit on the depth of calls. A replay has no peer
// to agree with, and may have been recorded before there was a limit.
func (l *Library) ForReplay(digest string) *games.Type {
	h := l.find(digest)
	if h.module == nil || h.module.gameType == nil {
		return h.gameType
	}
	deep, gameType := *h.module, *h.gameType
	deep.anyDepth, gameType.New = true, deep.newGame
	return &gameType
}

// Bytes returns a module that is ready, or nil.
func (l *Library) Bytes(digest string) []byte { return l.find(digest).source }

// Load readies a stored module, and reports whether there is one.
func (l *Library) Load(digest string) (bool, error) {
	if l.Find(digest) != nil {
		return true, nil
	}
	if _, err := hex.DecodeString(digest); err != nil || len(digest) != 2*sha256.Size {
		return false, errors.New("its hash is malformed")
	}
	paths := []string{l.playedPath(digest)}
	for _, path := range l.menu() {
		paths = append(paths, path)
	}
	for _, path := range paths {
		source, err := readFile(path)
		if err != nil || digestOf(source) != digest {
			source, _, err = readToSend(path)
		}
		if err == nil && digestOf(source) == digest {
			return true, l.Add(digest, source)
		}
	}
	return false, nil
}

// Add checks, compiles and keeps a module.
func (l *Library) Add(digest string, source []byte) error {
	if digestOf(source) != digest {
		return errors.New("it does not match its hash")
	}
	l.compiling.Lock()
	defer l.compiling.Unlock()
	if l.Find(digest) != nil {
		return nil
	}
	if l.heldBytes+int64(len(source)) > maxHeldBytes {
		return fmt.Errorf("%d MB of games are loaded, which is the limit; restart to load others", maxHeldBytes>>20)
	}
	var m *module
	gameType, err := gameOf(source, func(binary []byte) (_ *module, err error) {
		m, err = l.compileOnce(binary)
		return m, err
	})
	if err != nil {
		return err
	}
	l.heldBytes += int64(len(source))
	l.loaded.Store(digest, held{source, gameType, m})
	l.keep(digest, source)
	return nil
}

func (l *Library) compileOnce(binary []byte) (*module, error) {
	digest := digestOf(binary)
	if m := l.compiled[digest]; m != nil {
		return m, nil
	}
	if len(l.compiled) == maxLoaded {
		return nil, fmt.Errorf("%d modules are loaded, which is the limit; restart to load others", maxLoaded)
	}
	m, err := compile(l.runtime(), binary)
	if err != nil && l.dataDir != "" {
		// The fault may be the cache's: a full disk, or a damaged entry.
		m, err = compile(newRuntime(""), binary)
	}
	if err == nil {
		l.compiled[digest] = m
	}
	return m, err
}
