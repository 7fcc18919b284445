package controls

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
)

// ErrGone refuses an item that the form no longer offers.
var ErrGone = errors.New("too late: that can no longer be chosen")

// ItemID names an item by what it says and sends, so that a late click cannot
// choose whatever has taken its place. It is "" for one that is only shown.
func ItemID(item games.Item) string {
	if item.Send.Op == 0 {
		return ""
	}
	return strconv.FormatUint(xxhash.Sum64(fmt.Appendf(nil, "%d %d %q %q", item.Kind, item.Send.Op, item.Label, item.Send.Data)), 36)
}

// Choose returns the packet of a form's item. typed is what is in its box, if it is one.
func Choose(form *games.Form, id, typed string) (games.Packet, error) {
	for _, item := range form.Items() {
		if id != "" && ItemID(item) == id {
			return fill(item, strings.TrimSpace(strings.ToValidUTF8(typed, "\uFFFD")))
		}
	}
	return games.Packet{}, ErrGone
}

func fill(item games.Item, typed string) (p games.Packet, err error) {
	number, notWhole := strconv.Atoi(typed)
	switch {
	case item.Kind == games.TextBox && typed == "":
		return p, errors.New("type something first")
	case item.Kind == games.TextBox && len(typed) > item.TextLimit():
		return p, fmt.Errorf("that is too long: it has %d bytes, and the most is %d", len(typed), item.TextLimit())
	case item.Kind == games.NumberBox && (notWhole != nil || number < item.Min || number > item.Max):
		return p, fmt.Errorf("give a whole number from %d to %d", item.Min, item.Max)
	}
	return item.With(typed, number), nil
}
