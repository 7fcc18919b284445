package site

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func asUTF8(text []byte) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // It replaces what it cannot decode.
	return text
}

// withAPI starts a page with our scripts. Its lines keep their numbers, for errors to name.
func withAPI(page []byte) []byte {
	var doctype, rest []byte
	importMap, inMap := map[string]any{}, false
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		raw := bytes.Clone(tokens.Raw()) // Token changes it.
		token := tokens.Token()
		switch {
		case token.Type == html.DoctypeToken && doctype == nil:
			doctype, rest, raw = append(rest, raw...), nil, nil
		case inMap && json.Unmarshal(raw, &importMap) == nil:
			// Some browsers take only one import map, so the author's joins ours.
			tag := bytes.LastIndexByte(rest, '<')
			lines := bytes.Count(rest[tag:], []byte("\n")) + bytes.Count(raw, []byte("\n"))
			rest, raw = append(rest[:tag], `<script type="text/plain">`...), bytes.Repeat([]byte("\n"), lines)
		}
		rest = append(rest, raw...)
		inMap = token.Type == html.StartTagToken && token.Data == "script" && slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
			return a.Key == "type" && strings.EqualFold(a.Val, "importmap")
		})
	}
	if doctype == nil {
		doctype = []byte("<!doctype html>")
	}
	return slices.Concat(doctype, preamble(importMap), rest)
}

func preamble(importMap map[string]any) []byte {
	if importMap == nil {
		importMap = map[string]any{}
	}
	imports, ok := importMap["imports"].(map[string]any)
	if !ok {
		imports = map[string]any{}
	}
	imports["understudy"], importMap["imports"] = Ours+"understudy.js", imports
	merged, _ := json.Marshal(importMap) // It came from JSON, and "<" is escaped.
	return []byte(`<script src="` + Ours + `boot.js"></script><script type="importmap">` + string(merged) +
		`</script><script type="module">import * as api from 'understudy'; globalThis.understudy = api;</script>`)
}
