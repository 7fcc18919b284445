package games

// An Identity says who has a seat. Training and the arena tell a game none.
type Identity struct {
	// ID outlasts a reload, a return and a change of game, as a seat's number does not.
	ID string
	// Owner says that the player runs the room.
	Owner bool
	// Bot says that the built-in AI plays the seat.
	Bot bool
}

// Packet returns the input OpIdentity.
func (id Identity) Packet() Packet {
	var w Writer
	w.Text(id.ID)
	w.Bool(id.Owner)
	w.Bool(id.Bot)
	return Packet{Op: OpIdentity, Data: w.Data}
}

// ReadIdentity reads the data of OpIdentity.
func ReadIdentity(data []byte) Identity {
	r := Reader{Data: data}
	return Identity{ID: r.Text(64), Owner: r.Bool(), Bot: r.Bool()}
}
