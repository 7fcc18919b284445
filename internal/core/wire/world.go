package wire

import "github.com/understudy/understudy/games"

// World is a message between the peers of a world. Package regions reads its Body.
type World struct {
	// Pass shows that the sender's key was let into the world.
	Pass, Body []byte
}

// Kind implements Message.
func (*World) Kind() Kind { return KindWorld }

func (m *World) write(w *games.Writer) {
	w.Bytes(m.Pass)
	w.Data = append(w.Data, m.Body...)
}

func (m *World) read(r *games.Reader) {
	m.Pass = r.Bytes(MaxKey)
	m.Body, r.Data = r.Data, nil
}
