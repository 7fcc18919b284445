package abi

import (
	"maps"
	"slices"

	"github.com/understudy/understudy/games"
)

// The secrets section says whether they are kept for good, which fields are sealed or held, and which outputs are private.

const maxSecrets = games.MaxSecrets + games.MaxSecretSeats*games.MaxSealed

func putSecrets(w *games.Writer, t *games.Type) {
	var fields [][3]int
	for _, op := range t.Inputs {
		for i, f := range op.Fields {
			if f.Sealed || f.Held {
				fields = append(fields, [3]int{int(op.Code), i, int(bit(f.Held, 1))})
			}
		}
	}
	w.Bool(t.KeepsSecrets)
	putList(w, fields, func(w *games.Writer, f [3]int) { w.Data = append(w.Data, games.NewPacket(0, f[:]...).Data...) })
	private := slices.DeleteFunc(slices.Clone(t.Outputs), func(op games.Op) bool { return !op.Private })
	putList(w, private, func(w *games.Writer, op games.Op) { w.Int(int(op.Code)) })
}

func getSecrets(r *games.Reader, t *games.Type) {
	t.HasSecrets, t.KeepsSecrets = true, r.Bool()
	for range r.Count(maxOps) {
		code, field, held := getOpcode(r), r.IntIn(0, maxOps), r.IntIn(0, 1) == 1
		i := slices.IndexFunc(t.Inputs, func(op games.Op) bool { return op.Code == code })
		if i < 0 || field >= len(t.Inputs[i].Fields) {
			r.Fail()
			return
		}
		t.Inputs[i].Fields[field].Sealed, t.Inputs[i].Fields[field].Held = !held, held
	}
	private := getList(r, maxOps, getOpcode)
	for i, op := range t.Outputs {
		t.Outputs[i].Private = slices.Contains(private, op.Code)
	}
}

func putSecret(w *games.Writer, s games.Secret) { w.Int(int(s)) }
func getSecret(r *games.Reader) games.Secret    { return games.Secret(r.Int()) }

// putInputSecrets ends the request of Step, if any input has one.
func putInputSecrets(w *games.Writer, inputs []games.Input) {
	if slices.ContainsFunc(inputs, func(in games.Input) bool { return in.Secret != 0 }) {
		for _, in := range inputs {
			putSecret(w, in.Secret)
		}
	}
}

func getInputSecrets(r *games.Reader, inputs []games.Input) {
	for i := 0; i < len(inputs) && len(r.Data) > 0; i++ {
		inputs[i].Secret = getSecret(r)
	}
}

// PutOrders writes the answer to Orders.
func PutOrders(w *games.Writer, orders []games.Order) {
	putList(w, orders, func(w *games.Writer, o games.Order) {
		w.Byte(byte(o.Kind))
		putList(w, o.Of, putSecret)
		putList(w, o.Numbers, (*games.Writer).Int)
	})
}

// GetOrders reads what PutOrders wrote. The dealer judges whether they make sense.
func GetOrders(r *games.Reader) []games.Order {
	return getList(r, maxPacket, func(r *games.Reader) games.Order {
		return games.Order{Kind: games.OrderKind(r.Byte()), Of: getList(r, maxPacket, getSecret), Numbers: getList(r, maxPacket, (*games.Reader).Int)}
	})
}

// PutKnown writes the request of Know.
func PutKnown(w *games.Writer, known games.Known) {
	putList(w, slices.Sorted(maps.Keys(known)), func(w *games.Writer, s games.Secret) {
		putSecret(w, s)
		games.PutValue(w, known[s])
	})
}

// GetKnown reads what PutKnown wrote.
func GetKnown(r *games.Reader) games.Known {
	known := games.Known{}
	for range r.Count(maxSecrets) {
		s := getSecret(r)
		known[s] = games.GetValue(r)
	}
	return known
}
