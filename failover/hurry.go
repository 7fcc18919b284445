package failover

// hurrying is the state of inputs that go straight to the other members.
type hurrying struct {
	now     bool // at the next Advance
	again   bool // with the next report, in case the first was lost
	message hurried
}

// Hurry also sends the inputs just submitted straight to every member with a
// direct path, which gets them one path and half a tick before their frame does.
// There they appear in MemberStatus.Inputs, for prediction. Only frames count.
func (n *Node) Hurry() { n.hurry.now = true }

// HurryWithReport is Hurry for a steady stream of inputs. They leave with the
// next report, so there is one message a tick however many there are.
func (n *Node) HurryWithReport() { n.hurry.again = true }

func (n *Node) sendHurried() {
	if n.hurry.now {
		n.hurry.now, n.hurry.again = false, true
		n.hurryFrom(n.horizon(), func(*remote) bool { return true })
	}
}

// repeatHurried follows a report, and leaves out those whom that has reached.
func (n *Node) repeatHurried() {
	if n.hurry.again {
		n.hurry.again = false
		n.hurryFrom(n.reportTick-1, func(r *remote) bool { return r.Member != n.coordinator && r != n.backup })
	}
}

// hurryFrom sends the inputs that ask for a tick, or a later one.
func (n *Node) hurryFrom(t Tick, wanted func(*remote) bool) {
	inputs := n.self.inbox
	for len(inputs) > 0 && inputs[0].Tick < t {
		inputs = inputs[1:]
	}
	if len(inputs) == 0 {
		return
	}
	n.hurry.message.inputs = fitDatagram(inputs)
	data := n.encode(&n.hurry.message)
	for _, r := range n.ranked {
		if r.Direct && wanted(r) {
			n.post(r.Member, Early, data)
		}
	}
}

func (n *Node) onHurried(from *remote, m *hurried) { n.keepInputs(from, m.inputs) }
