package wire

import "github.com/understudy/understudy/games"

// Limits on the game modules that peers send each other.
const (
	MaxModule = 32 << 20
	MaxChunk  = 256 << 10
)

// ModuleQuery asks a member for part of a game module.
type ModuleQuery struct {
	Digest string // SHA-256, in hex
	Offset int
}

// Kind implements Message.
func (*ModuleQuery) Kind() Kind { return KindModuleQuery }

func (m *ModuleQuery) write(w *games.Writer) {
	w.Text(m.Digest)
	w.Int(m.Offset)
}

func (m *ModuleQuery) read(r *games.Reader) {
	m.Digest, m.Offset = r.Text(MaxKey), r.IntIn(0, MaxModule)
}

// ModuleChunk answers ModuleQuery.
type ModuleChunk struct {
	ModuleQuery
	Total int
	Data  []byte
}

// Kind implements Message.
func (*ModuleChunk) Kind() Kind { return KindModuleChunk }

func (m *ModuleChunk) write(w *games.Writer) {
	m.ModuleQuery.write(w)
	w.Int(m.Total)
	w.Bytes(m.Data)
}

func (m *ModuleChunk) read(r *games.Reader) {
	m.ModuleQuery.read(r)
	m.Total, m.Data = r.IntIn(0, MaxModule), r.Bytes(MaxChunk)
}
