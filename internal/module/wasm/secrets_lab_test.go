//go:build lab

package wasm

import (
	"reflect"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/games/eights"
)

func TestAModuleHasTheSecretsOfTheLinkedGame(t *testing.T) {
	linked, module := eights.Type(), load(t, build(t, "eights"))
	if !module.HasSecrets || !reflect.DeepEqual(module.Inputs, linked.Inputs) || !reflect.DeepEqual(module.Outputs, linked.Outputs) {
		t.Fatalf("it is described as %+v", module)
	}
	var matches [2]games.Game
	var results [2]games.Output
	for i, kind := range []*games.Type{linked, module} {
		options, _ := kind.Resolve(nil)
		matches[i], _ = dealer.Plain(kind, 3).New(games.Setup{Players: []string{"ann", "bob"}, Options: options, Seed: 5})
	}
	for step := 0; results[0].Result == nil; step++ {
		var inputs []games.Input
		observation := matches[0].(games.Observer).Observe(step % 2)
		for _, p := range linked.NewBot(0, 0).Act(observation) {
			inputs = append(inputs, games.Input{Packet: p, Seat: step % 2})
		}
		if got := matches[1].(games.Observer).Observe(step % 2); !reflect.DeepEqual(got, observation) {
			t.Fatalf("at step %d the module observes %v, and the linked game %v", step, got, observation)
		}
		for i, match := range matches {
			match.Step(inputs, &results[i])
		}
	}
	if !reflect.DeepEqual(results[0].Result, results[1].Result) {
		t.Errorf("the results are %v and %v", results[0].Result, results[1].Result)
	}
}
