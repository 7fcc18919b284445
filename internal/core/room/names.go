package room

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/understudy/understudy/internal/core/plain"
)

// NeutralName is for a player who gives none.
const NeutralName = "player"

func cleanName(name string) string {
	if name = plain.Cut(norm.NFC.String(plain.Text(strings.TrimSpace(name))), MaxNameBytes); look(name) == "" {
		return NeutralName
	}
	return name
}

// look reduces a name to what a reader tells it by: not its case, spacing, invisible marks, or how an accent was typed.
func look(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return norm.NFC.String(strings.Join(strings.Fields(visible), " "))
}

// rename gives a session a name, with a number added if it looks like another's.
// One that comes back asking for the same name keeps its number.
func (s *Roster) rename(x *Session, wanted string) {
	wanted = cleanName(wanted)
	taken := make(map[string]bool, len(s.Sessions))
	for _, other := range s.Sessions {
		if other != x {
			taken[look(other.Name)] = true
		}
	}
	for _, name := range s.play.namesBesides(x) {
		taken[look(name)] = true
	}
	numbered := func(n int) string {
		suffix := fmt.Sprint(" ", n)
		return plain.Cut(wanted, MaxNameBytes-len(suffix)) + suffix
	}
	var had int
	if _, err := fmt.Sscan(x.Name[strings.LastIndex(x.Name, " ")+1:], &had); err == nil && x.Name == numbered(had) {
		return
	}
	x.Name = wanted
	for n := 2; taken[look(x.Name)]; n++ {
		x.Name = numbered(n)
	}
}
