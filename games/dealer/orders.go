package dealer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// A Stock is a dealer's secrets, as far as it takes to judge an order.
type Stock interface {
	// Find reports whether a secret is a text, and whether there is such a one.
	Find(games.Secret) (isText, exists bool)
	// Made counts those that the rules have made and not forgotten.
	Made() int
	// Obey carries out an order that makes sense.
	Obey(games.Order)
}

// Follow has a stock obey the rules' orders. One that makes no sense fails the match.
func Follow(stock Stock, seats int, orders []games.Order, out *games.Output) {
	for _, o := range orders {
		if err := check(stock, seats, o); err != nil {
			out.Result = &games.Result{Failed: true, Reason: "its rules " + err.Error()}
			return
		}
		stock.Obey(o)
	}
}

func check(stock Stock, seats int, o games.Order) error {
	if len(o.Of) > games.MaxSecrets || stock.Made()+o.Makes() > games.MaxSecrets {
		return fmt.Errorf("keep more than %d secrets; Forget those that are done with", games.MaxSecrets)
	}
	isText := make([]bool, len(o.Of))
	for i, secret := range o.Of {
		var exists bool
		if isText[i], exists = stock.Find(secret); !exists && o.Kind != games.Forget {
			return errors.New("use a secret that was forgotten, lost in a new deal, or never made")
		}
	}
	outside := func(most int) bool {
		return slices.ContainsFunc(o.Numbers, func(n int) bool { return n < 0 || n > most })
	}
	switch {
	case o.Kind > games.Forget:
		return errors.New("give an order that this release does not know")
	case o.Kind == games.Wrap && outside(games.MaxSecretNumber):
		return fmt.Errorf("make a secret of a number that is not from 0 to %d", games.MaxSecretNumber)
	case o.Kind == games.Show && outside(seats-1):
		return errors.New("show a secret to a seat that there is not")
	case o.Kind == games.ShuffleRows && (len(o.Numbers) != 1 || !areRows(isText, o.Numbers[0])):
		return errors.New("shuffle rows that differ in length, or texts among numbers")
	case o.Kind == games.Pick && (len(o.Of) < 2 || isText[0] || !areRows(isText[1:], 1)):
		return errors.New("pick by a text, from nothing, or from texts among numbers")
	}
	return nil
}

// areRows reports whether all rows look alike, as they must if none is to be followed through a shuffle.
func areRows(isText []bool, columns int) bool {
	return columns > 0 && len(isText)%columns == 0 && (len(isText) == 0 || slices.Equal(isText[columns:], isText[:len(isText)-columns]))
}
