package transport

// Of libp2p's DHT we need one request: FIND_NODE, as a client. Each message is a
// varint length and then protocol buffers:
//
//	Message  1: type | 2: key | 8: closer Peer, repeated
//	Peer     1: id | 2: multiaddr, repeated
//
// go-libp2p-kad-dht needs a full libp2p host, with identify and the swarm's
// dialler, and its tracing and logging packages would start in every peer.

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"iter"
	"slices"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	dhtProtocol = "/ipfs/kad/1.0.0"
	findNode    = 4
	bucketSize  = 20
	// The fields that we use.
	messageType, messageKey, messageCloserPeer = 1, 2, 8
	peerID, peerAddr                           = 1, 2
)

// A publicNode is a server of the DHT, and so perhaps a relay.
type publicNode struct {
	key   string
	addrs []address
}

// multiaddr names the node at its first address.
func (n publicNode) multiaddr() string { return quicText(n.addrs[0].at) + "/p2p/" + KeyText(n.key) }

// mergeNodes lists each node once, with all its addresses.
func mergeNodes(nodes []publicNode) (merged []publicNode) {
	for _, node := range nodes {
		i := slices.IndexFunc(merged, func(m publicNode) bool { return m.key == node.key })
		if i < 0 {
			i, merged = len(merged), append(merged, publicNode{key: node.key})
		}
		for _, a := range node.addrs {
			merged[i].add(a.multi)
		}
	}
	return merged
}

// someNodes asks for the nodes nearest to a random key, which tells nothing about us.
func (p *path) someNodes(ctx context.Context) []publicNode {
	key := append([]byte{0x12, sha256.Size}, make([]byte, sha256.Size)...) // a multihash
	_, _ = rand.Read(key[2:])
	b := protowire.AppendVarint(protowire.AppendTag(nil, messageType, protowire.VarintType), findNode)
	b = protowire.AppendBytes(protowire.AppendTag(b, messageKey, protowire.BytesType), key)
	var request, answer emptypb.Empty // An empty message keeps every field as bytes.
	request.ProtoReflect().SetUnknown(b)
	if p.exchange(ctx, dhtProtocol, &request, &answer) != nil {
		return nil
	}
	return parseNodes(answer.ProtoReflect().GetUnknown())
}

func parseNodes(message []byte) []publicNode {
	var nodes []publicNode
	for entry := range bytesFields(message, messageCloserPeer) {
		var node publicNode
		for id := range bytesFields(entry, peerID) {
			node.key = string(id)
		}
		for raw := range bytesFields(entry, peerAddr) {
			if multi, err := ma.NewMultiaddrBytes(raw); err == nil {
				node.add(multi)
			}
		}
		if _, err := peer.IDFromBytes([]byte(node.key)); err == nil && len(nodes) < bucketSize {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// add keeps an address that is plain QUIC or TCP.
func (n *publicNode) add(multi ma.Multiaddr) {
	at, _, ok := splitAddr(multi.String())
	isTCP := len(multi) == 2 && multi[1].Code() == ma.P_TCP
	isQUIC := len(multi) == 3 && multi[2].Code() == ma.P_QUIC_V1
	known := slices.ContainsFunc(n.addrs, func(a address) bool { return a.at == at })
	if ok && (isTCP || isQUIC) && !known && len(n.addrs) < maxPeerAddrs {
		n.addrs = append(n.addrs, directAddress(at))
	}
}

// bytesFields yields each value of a length-delimited field, up to any damage.
func bytesFields(message []byte, field protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			if number == field && kind == protowire.BytesType {
				_, _, tagSize := protowire.ConsumeTag(rest)
				if value, _ := protowire.ConsumeBytes(rest[tagSize:]); !yield(value) {
					return
				}
			}
			rest = rest[size:]
		}
	}
}
