package topology_test

import (
	"fmt"

	"github.com/understudy/understudy/topology"
)

// Sixteen players sit in two homes, on uplinks too narrow for one to serve them all.
func Example() {
	var peers []topology.Peer
	for id := uint32(1); id <= 16; id++ {
		measures := topology.Measures{UplinkKbps: 300, Distance: 60, Site: 1 + id/9*8}
		peers = append(peers, topology.Peer{ID: id, Seated: true, Measures: measures})
	}
	peers[4].Distance = 20

	topology.Rank(peers, true)
	fmt.Println("coordinator", peers[0].ID, "and backup", peers[1].ID)

	needs := topology.Needs{Players: len(peers)}
	grouping := topology.Arrange(topology.Grouping{}, peers, needs)
	fmt.Println("groups", grouping.Groups)
	fmt.Printf("member 16 has the route %+v\n", grouping.Routes(peers, needs).ByMember[16])
	// Output:
	// coordinator 5 and backup 1
	// groups [[3 5 1 2] [4 6 7 8] [9 10 11 12] [13 14 15 16]]
	// member 16 has the route {Head:13 Deputy:14}
}
