package transport

// Nodes of the public network that have served us are remembered in the data
// folder, for when no bootstrap peer answers. The file is a header, and then a
// multiaddr on each line, the latest first.

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/libp2p/go-libp2p/core/peer"
)

const (
	rememberedName     = "public-peers.txt"
	rememberedHeader   = "understudy-peers 1"
	maxRemembered      = 32
	maxRememberedBytes = 64 << 10
)

// recallNodes passes over whatever it cannot read: the next search mends the file.
func recallNodes(dataDir string) []publicNode {
	if dataDir == "" {
		return nil
	}
	file, err := os.Open(filepath.Join(dataDir, rememberedName))
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxRememberedBytes))
	return parseRemembered(string(text))
}

func parseRemembered(text string) (nodes []publicNode) {
	words := strings.Fields(strings.TrimPrefix(text, "\uFEFF"))
	if len(words) < 2 || !strings.EqualFold(words[0]+" "+words[1], rememberedHeader) {
		return nil
	}
	for _, word := range words[2:] {
		if info, err := peer.AddrInfoFromString(word); err == nil && len(info.Addrs) > 0 {
			node := publicNode{key: string(info.ID)}
			if node.add(info.Addrs[0]); len(node.addrs) > 0 {
				nodes = append(nodes, node)
			}
		}
	}
	nodes = mergeNodes(nodes)
	return nodes[:min(len(nodes), maxRemembered)]
}

func formatRemembered(nodes []publicNode) string {
	text := rememberedHeader + "\n"
	for _, node := range nodes[:min(len(nodes), maxRemembered)] {
		text += node.multiaddr() + "\n"
	}
	return text
}

// rememberNodes puts these first. If it cannot, the list is only older.
func rememberNodes(dataDir string, nodes ...publicNode) {
	if dataDir == "" {
		return
	}
	path := filepath.Join(dataDir, rememberedName)
	draft := path + "." + rand.Text() // Several peers may share the folder.
	text := formatRemembered(mergeNodes(slices.Concat(nodes, recallNodes(dataDir))))
	if os.WriteFile(draft, []byte(text), 0o600) != nil || os.Rename(draft, path) != nil {
		_ = os.Remove(draft)
	}
}
