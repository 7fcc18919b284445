package contestant

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/understudy/understudy/games"
)

// SpacesJSON is how a game's Spaces are told to a program.
type SpacesJSON struct {
	Actions     int      `json:"actions"`
	ActionNames []string `json:"action_names"`
	Observation struct {
		Shape []int  `json:"shape"`
		Type  string `json:"dtype"`
	} `json:"observation"`
}

// DescribeSpaces returns them ready to be marshalled.
func DescribeSpaces(spaces games.Spaces) *SpacesJSON {
	described := &SpacesJSON{Actions: len(spaces.Actions)}
	described.Observation.Shape, described.Observation.Type = spaces.Shape, "uint8"
	for _, action := range spaces.Actions {
		described.ActionNames = append(described.ActionNames, action.Name)
	}
	return described
}

// appendPercept adds the fields that a trained policy reads to an observe event.
func appendPercept(line []byte, p *games.Percept) []byte {
	line = base64.StdEncoding.AppendEncode(append(line, `,"array":"`...), p.Array)
	line = base64.StdEncoding.AppendEncode(append(line, `","mask":"`...), p.Mask)
	return append(line, '"')
}

// parseAnswer reads inputs or, in a game that has Spaces, the number of an action.
func (b *jsonBot) parseAnswer(line string) ([]games.Packet, error) {
	actions := b.spaces.Actions
	n, err := strconv.Atoi(line)
	switch {
	case err != nil || len(actions) == 0:
		return ParseInputs(b.game.Inputs, []byte(line))
	case n < 0 || n >= len(actions):
		return nil, fmt.Errorf("there is no action %d; use 0 to %d", n, len(actions)-1)
	}
	return actions[n].Inputs, nil
}
