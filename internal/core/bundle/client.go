package bundle

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
)

// A Client is the web site in a package.
type Client struct {
	About
	// Files leave out the rules, which only peers run.
	Files []*zip.File
}

// HasClient reports whether the bytes are a package with a page.
func HasClient(data []byte) bool {
	if !Is(data) {
		return false
	}
	files, _, _ := open(data) // With an error there are none.
	return has(files, PageFile)
}

// ReadClient returns the client of a package, or nil if it has none.
func ReadClient(data []byte) *Client {
	if !HasClient(data) {
		return nil
	}
	files, _, _ := open(data)
	m := manifestIn(files)
	isRules := m.rulesAmong(files)
	return &Client{m.About, slices.DeleteFunc(files, isRules)}
}

// RulesOnly returns as much of a module or a package as a peer needs, if its page gets the client another way.
func RulesOnly(data []byte) []byte {
	if !HasClient(data) {
		return data
	}
	files, _, _ := open(data)
	isRules := manifestIn(files).rulesAmong(files)
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, f := range files {
		if isRules(f) || strings.EqualFold(f.Name, ManifestFile) {
			_ = w.Copy(f) // ReadRules has read it, and will again.
		}
	}
	_, _ = w.Create(PageFile) // It says that there is a client.
	_ = w.Close()
	return packed.Bytes()
}

// rulesAmong returns a test of whether a file is part of the rules.
func (m manifest) rulesAmong(files []*zip.File) func(*zip.File) bool {
	if i := slices.IndexFunc(files, func(f *zip.File) bool { return f.Name == ModuleFile }); i >= 0 && m.Rules == "" {
		if module, _ := Read(files[i]); isEnginesOwn(module) {
			return func(*zip.File) bool { return false }
		}
	}
	return func(f *zip.File) bool { return f.Name == m.moduleFile() || f.Name == m.Rules }
}

// Read returns the content of a package's file.
func Read(f *zip.File) ([]byte, error) {
	from, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer from.Close()
	return io.ReadAll(from) // It fails past the size that open has checked.
}
