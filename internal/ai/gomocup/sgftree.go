package gomocup

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// This file has SGF's syntax: a collection of trees, of nodes, of properties.

// An sgfNode is one ";" with its properties, whose values are unescaped and not yet decoded.
type sgfNode struct {
	at         int // Its offset in the file.
	properties map[string][]string
}

func (n sgfNode) value(property string) string {
	if values := n.properties[property]; len(values) > 0 {
		return strings.TrimSpace(values[0])
	}
	return ""
}

// An sgfTree is one game, without its variations.
type sgfTree struct {
	mainLine []sgfNode
	charset  encoding.Encoding
	end      int
}

// maxNodes is far above the moves of the largest board.
const maxNodes = 100_000

var (
	treeStart   = regexp.MustCompile(`\(\s*;`)
	firstMove   = regexp.MustCompile(`;\s*[BW]\s*\[`)
	charsetName = regexp.MustCompile(`(?i)[;\]\s]CA\s*\[\s*([\w.:-]+)\s*\]`)
)

// errorAt names the line of an offset.
func errorAt(text string, at int, err error) error {
	return fmt.Errorf("line %d: %w", 1+len(lineEnd.FindAllStringIndex(text[:at], -1)), err)
}

// findTree returns a game of a collection, counting from 1. Text between games is skipped.
func findTree(text string, number int) (tree sgfTree, err error) {
	isUTF8 := utf8.ValidString(text)
	for found := range number {
		start := treeStart.FindStringIndex(text[tree.end:])
		switch {
		case start == nil && found == 0:
			return tree, errors.New(`line 1: an SGF record starts like "(;FF[4]GM[4]SZ[15]"`)
		case start == nil:
			return tree, fmt.Errorf("there is no game %d; the last is %d", number, found)
		case isUTF8: // Whatever it says: editors change a file's encoding and leave its CA.
			tree, err = readTree(text, tree.end+start[0], encoding.Nop)
		default:
			tree, err = readLegacyTree(text, tree.end+start[0])
		}
		if err != nil {
			return tree, err
		}
	}
	return tree, nil
}

// readLegacyTree must know the charset before it reads, since in those of East
// Asia the second byte of a character can look like "\" or "]".
func readLegacyTree(text string, start int) (sgfTree, error) {
	const longestRoot = 16 << 10
	root := text[start:min(len(text), start+longestRoot)]
	if move := firstMove.FindStringIndex(root); move != nil {
		root = root[:move[0]]
	}
	if name := charsetName.FindStringSubmatch(root); name != nil {
		if charset, err := htmlindex.Get(name[1]); err == nil {
			return readTree(text, start, charset)
		}
	}
	return readTree(text, start, charmap.Windows1252) // SGF's default is Latin-1.
}

// startsPair reports whether a byte is the first of two that make a character.
func startsPair(charset encoding.Encoding, b byte) bool {
	if b < 0x81 {
		return false
	}
	switch charset {
	case japanese.ShiftJIS:
		return b < 0xa0 || b >= 0xe0 // Those between are kana.
	case simplifiedchinese.GBK, simplifiedchinese.GB18030, traditionalchinese.Big5, korean.EUCKR:
		return true
	}
	return false
}

// readTree follows the first branch at each fork, and so the main line ends at the first ")".
func readTree(text string, start int, charset encoding.Encoding) (sgfTree, error) {
	tree := sgfTree{charset: charset}
	depth, onMainLine, inNode, property := 0, true, false, ""
	for at := start; at < len(text); {
		switch b := text[at]; {
		case b == '(':
			depth, property, at = depth+1, "", at+1
		case b == ')' && depth == 1:
			tree.end = at + 1
			return tree, nil
		case b == ')':
			depth, onMainLine, inNode, property, at = depth-1, false, false, "", at+1
		case b == ';' && len(tree.mainLine) == maxNodes:
			return tree, errorAt(text, at, fmt.Errorf("the game is over the limit of %d nodes", maxNodes))
		case b == ';':
			if onMainLine {
				tree.mainLine = append(tree.mainLine, sgfNode{at: at, properties: map[string][]string{}})
			}
			inNode, property, at = true, "", at+1
		case b == '[' && property != "":
			value, end, closed := readValue(text, at+1, charset)
			if !closed {
				return tree, errorAt(text, at, fmt.Errorf("%.20s[ is never closed", property))
			}
			if !inNode {
				return tree, errorAt(text, at, fmt.Errorf("%.20s follows a variation's bracket; put ; before it", property))
			} else if onMainLine {
				node := tree.mainLine[len(tree.mainLine)-1]
				node.properties[property] = append(node.properties[property], value)
			}
			at = end
		case isLetter(b):
			var end int
			property, end = readProperty(text, at)
			if !strings.HasPrefix(strings.TrimLeft(text[end:], " \t\r\n"), "[") {
				return tree, errorAt(text, at, fmt.Errorf("%.20q has no [value]; in a comment, write ] as \\]", text[at:end]))
			}
			at = end
		case b <= ' ':
			at++
		default:
			return tree, errorAt(text, at, fmt.Errorf("%.10q does not belong here; in a comment, write ] as \\]", text[at:]))
		}
	}
	return tree, errorAt(text, len(strings.TrimSpace(text)), errors.New("the file ends in the middle of a game"))
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// readProperty also takes early versions' long names, such as AddBlack, and a name all in lower case.
func readProperty(text string, start int) (property string, end int) {
	var capitals []byte
	for end = start; end < len(text) && isLetter(text[end]); end++ {
		if text[end] <= 'Z' {
			capitals = append(capitals, text[end])
		}
	}
	if capitals == nil {
		return strings.ToUpper(text[start:end]), end
	}
	return string(capitals), end
}

func readValue(text string, start int, charset encoding.Encoding) (value string, end int, closed bool) {
	var read []byte
	escaped := false
	for at := start; at < len(text); at++ {
		switch b := text[at]; {
		case startsPair(charset, b) && at+1 < len(text):
			read, at = append(read, b, text[at+1]), at+1
		case b == ']' && !escaped:
			return string(read), at + 1, true
		case b == '\\' && !escaped:
			escaped = true
			continue
		default:
			read = append(read, b)
		}
		escaped = false
	}
	return "", len(text), false
}

// text returns a property of the root as one line of UTF-8.
func (t sgfTree) text(property string) string {
	decoded, _ := t.charset.NewDecoder().String(t.mainLine[0].value(property)) // Bad bytes are replaced.
	return strings.Join(strings.Fields(decoded), " ")
}
