package abi

import "github.com/understudy/understudy/games"

// SectionsExport is the optional export by which a module adds to its
// description. A host skips the sections that it does not know, and one that
// knows none never calls it, so new sections need no new version of the ABI.
const SectionsExport = "understudy_sections"

// A section is one optional part of a description.
type section struct {
	tag     int
	present func(*games.Type) bool
	put     func(*games.Writer, *games.Type)
	get     func(*games.Reader, *games.Type)
}

var sections = []section{
	{tag: 1, present: func(t *games.Type) bool { return t.Signals != nil }, put: putSignals, get: getSignals},
	// This one is empty: it says that the module answers Spaces and Perceive.
	{
		tag: 2, present: func(t *games.Type) bool { return t.Spaces != nil }, put: func(*games.Writer, *games.Type) {},
		get: func(_ *games.Reader, t *games.Type) {
			t.Spaces = func(games.Options, int) games.Spaces { panic("the module's host has not bound Spaces") }
		},
	},
	{tag: 3, present: hasPlay, put: putPlay, get: getPlay},
	// So is this one.
	{
		tag: 4, present: func(t *games.Type) bool { return t.KnowsPlayers }, put: func(*games.Writer, *games.Type) {},
		get: func(_ *games.Reader, t *games.Type) { t.KnowsPlayers = true },
	},
	{tag: 5, present: func(t *games.Type) bool { return t.HasSecrets }, put: putSecrets, get: getSecrets},
	{tag: 6, present: hasAudience, put: putAudience, get: getAudience},
	// This one is empty too: it says that the module answers the calls of a region.
	{
		tag: 7, present: func(t *games.Type) bool { return t.Regional }, put: func(*games.Writer, *games.Type) {},
		get: func(_ *games.Reader, t *games.Type) { t.Regional = true },
	},
}

// PutSections writes what SectionsExport answers.
func PutSections(w *games.Writer, t *games.Type) {
	var present []section
	for _, s := range sections {
		if s.present(t) {
			present = append(present, s)
		}
	}
	putList(w, present, func(w *games.Writer, s section) {
		var body games.Writer
		s.put(&body, t)
		w.Int(s.tag)
		w.Bytes(body.Data)
	})
}

// GetSections adds what PutSections wrote to t. A section may be longer than
// this host knows. Functions that it sets are the caller's to replace.
func GetSections(r *games.Reader, t *games.Type) {
	for range r.Count(maxOps) {
		tag, body := r.Int(), games.Reader{Data: r.Bytes(maxPacket)}
		for _, s := range sections {
			if s.tag == tag {
				s.get(&body, t)
			}
		}
		if body.Err() != nil {
			r.Fail()
		}
	}
}

func putSignals(w *games.Writer, t *games.Type) {
	s := t.Signals
	for _, code := range []games.Opcode{s.Turn, s.Refusal, s.Resign, s.RoomFull} {
		w.Int(int(code))
	}
	w.Text(s.Forfeit)
	w.Text(s.TimeUp)
}

func getSignals(r *games.Reader, t *games.Type) {
	// Opcodes below the first are the room's own commands, which a module must not have sent for it.
	code := func() games.Opcode {
		code := getOpcode(r)
		if code != 0 && code < games.FirstOpcode {
			r.Fail()
		}
		return code
	}
	t.Signals = &games.Signals{Turn: code(), Refusal: code(), Resign: code(), RoomFull: code(), Forfeit: getName(r)}
	if len(r.Data) > 0 {
		t.Signals.TimeUp = getName(r)
	}
}
