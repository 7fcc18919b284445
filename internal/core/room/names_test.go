package room

import "testing"

func TestNamesAreComparedInNormalForm(t *testing.T) {
	r := open(t, planOf("bomber", 4, 0), "Zo\u00eb", "Zoe\u0308", "ZOE\u200d\u0308")
	r.expectSeats("ann,Zo\u00eb,Zo\u00eb 2,ZOE\u200d\u0308 3")
}
