package browser

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/understudy/understudy/games"
)

// maxModules is how many of the latest a page keeps.
const maxModules = 8

type module struct {
	digest string
	bytes  []byte
	game   *games.Type
	// isWhole is false if bytes are only the rules of a package.
	isWhole bool
}

// modules are those that the room has played. It implements setup.Modules.
type modules struct {
	compile func([]byte) (*games.Type, error)
	loaded  []module // the newest first
}

func (m *modules) first(test func(module) bool) module {
	if i := slices.IndexFunc(m.loaded, test); i >= 0 {
		return m.loaded[i]
	}
	return module{}
}

func (m *modules) byDigest(digest string) module {
	return m.first(func(x module) bool { return x.digest == digest })
}

func (m *modules) Find(digest string) *games.Type   { return m.byDigest(digest).game }
func (m *modules) Bytes(digest string) []byte       { return m.byDigest(digest).bytes }
func (m *modules) Load(digest string) (bool, error) { return m.Find(digest) != nil, nil }

func (m *modules) Names() (names []string) {
	for _, x := range m.loaded {
		names = append(names, x.game.Name)
	}
	return names
}

func (m *modules) Open(name string) (*games.Type, string, error) {
	if x := m.first(func(x module) bool { return x.game.Name == name }); x.game != nil {
		return x.game, x.digest, nil
	}
	return nil, "", errors.New("this page has no such module")
}

func (m *modules) Add(digest string, bytes []byte) error {
	if !matches(digest, bytes) {
		return errors.New("it does not match its hash")
	}
	return m.add(digest, bytes)
}

func matches(digest string, bytes []byte) bool {
	sum := sha256.Sum256(bytes)
	return hex.EncodeToString(sum[:]) == digest
}

// whole returns a module that other members may fetch, or nil.
func (m *modules) whole(digest string) []byte {
	return m.first(func(x module) bool { return x.digest == digest && x.isWhole }).bytes
}

// add trusts the bytes, as the page trusts its origin for the core itself.
func (m *modules) add(digest string, bytes []byte) error {
	game, err := m.compile(bytes)
	if err == nil {
		m.loaded = slices.Insert(m.loaded[:min(len(m.loaded), maxModules-1)], 0, module{digest, bytes, game, matches(digest, bytes)})
	}
	return err
}
