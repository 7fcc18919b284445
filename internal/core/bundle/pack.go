package bundle

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/core/wire"
)

// maxEntries bounds a walk through a folder, which may be any at all.
const maxEntries = 100_000

// Contents says what a package sends to players.
type Contents struct {
	Files int
	// LeftOut has paths. A folder of which nothing goes is one entry, which ends in a slash.
	LeftOut []string
}

func (c Contents) String() string {
	const mostNames = 12
	text := fmt.Sprintf("%d files go to every player", c.Files)
	if c.Files == 1 {
		text = "1 file goes to every player"
	}
	if len(c.LeftOut) == 0 {
		return text
	}
	text += "; left out: " + strings.Join(c.LeftOut[:min(len(c.LeftOut), mostNames)], ", ")
	if len(c.LeftOut) > mostNames {
		text += fmt.Sprintf(" and %d more", len(c.LeftOut)-mostNames)
	}
	return text + fmt.Sprintf(`; to send more, list them under "files" in %s`, ManifestFile)
}

func contentsOf(all []string, chosen map[string][]byte) Contents {
	c, used := Contents{Files: len(chosen)}, map[string]bool{}
	for name := range chosen {
		for dir := path.Dir(name); !used[dir]; dir = path.Dir(dir) {
			used[dir] = true
		}
	}
	for _, name := range all {
		if _, sent := chosen[name]; sent {
			continue
		}
		for dir := path.Dir(name); !used[dir] && dir != path.Dir(dir); dir = path.Dir(dir) {
			name = dir + "/"
		}
		c.LeftOut = append(c.LeftOut, name)
	}
	// Hidden files and Go source surprise nobody, so they come last.
	expected := func(name string) int { return map[bool]int{true: 1}[leftOut(name)] }
	slices.Sort(c.LeftOut)
	slices.SortStableFunc(c.LeftOut, func(a, b string) int { return expected(a) - expected(b) })
	c.LeftOut = slices.Compact(c.LeftOut)
	return c
}

// Pack zips what players need of a folder. The same files always give the same bytes.
func Pack(folder fs.FS) ([]byte, Contents, error) {
	var all []string
	special, entries := map[string]bool{}, 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil:
			return err
		case entries > maxEntries:
			return fmt.Errorf("it holds more than %d files and folders", maxEntries)
		case entry.IsDir() && IsLitter(name):
			all = append(all, name+"/")
			return fs.SkipDir
		case !entry.IsDir():
			all, special[name] = append(all, name), !entry.Type().IsRegular()
		}
		return nil
	})
	if err != nil {
		return nil, Contents{}, err
	}
	return pack(all, func(name string) (io.ReadCloser, error) {
		if special[name] {
			return nil, fmt.Errorf("%q is not a plain file; copy in what a link points to", name)
		}
		return folder.Open(name)
	})
}

// Repack is Pack for a zip. One that has nothing to leave out keeps its bytes, and so its hash.
func Repack(data []byte) ([]byte, Contents, error) {
	return repack(data, func(shelf) (string, error) { return "", nil })
}

// Unwrap is Repack for a zip as its author handed it over, in which the package must first be found.
func Unwrap(data []byte) ([]byte, Contents, error) {
	return repack(data, func(s shelf) (string, error) { return s.locate("") })
}

func repack(data []byte, locate func(shelf) (string, error)) ([]byte, Contents, error) {
	files, all, err := open(data)
	if err != nil {
		return nil, Contents{}, err
	}
	byName := map[string]*zip.File{}
	for _, f := range files {
		all, byName[f.Name] = append(all, f.Name), f
	}
	folder, err := locate(slices.DeleteFunc(slices.Clone(all), IsLitter))
	if err != nil {
		return nil, Contents{}, err
	}
	var inside []string
	for _, name := range all {
		if inner, found := strings.CutPrefix(name, folder); found {
			inside = append(inside, inner)
		}
	}
	packed, contents, err := pack(inside, func(name string) (io.ReadCloser, error) { return byName[folder+name].Open() })
	if err == nil && folder == "" && len(contents.LeftOut) == 0 {
		packed = data
	}
	return packed, contents, err
}

func pack(all []string, open func(name string) (io.ReadCloser, error)) ([]byte, Contents, error) {
	chosen, err := choose(slices.DeleteFunc(slices.Clone(all), leftOut), func(name string, most int) ([]byte, error) {
		from, err := open(name)
		if errors.Is(err, zip.ErrAlgorithm) || errors.Is(err, zip.ErrFormat) {
			return nil, damaged(name)
		} else if err != nil {
			return nil, err
		}
		defer from.Close()
		content, err := io.ReadAll(io.LimitReader(from, int64(most)))
		if err != nil {
			return nil, damaged(name)
		}
		return content, nil
	})
	if err != nil {
		return nil, Contents{}, err
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range all {
		if content, sent := chosen[name]; sent && err == nil {
			var to io.Writer
			if to, err = w.Create(name); err == nil {
				_, err = to.Write(content)
			}
		}
	}
	if err = errors.Join(err, w.Close()); err == nil && packed.Len() > wire.MaxModule {
		err = fmt.Errorf("zipped, it is over the limit of %d MB", wire.MaxModule>>20)
	}
	return packed.Bytes(), contentsOf(all, chosen), err
}
