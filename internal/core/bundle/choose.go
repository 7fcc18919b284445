package bundle

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The kinds of file that a page can use, by their extensions.
var (
	codeKinds  = strings.Fields(".html .htm .js .mjs .css .wasm")
	mediaKinds = strings.Fields(`.png .apng .jpg .jpeg .gif .webp .avif .svg .ico .cur .bmp .ktx .ktx2 .basis .hdr .dds .glb .gltf
		.mp3 .ogg .oga .opus .wav .flac .m4a .aac .weba .mid .mp4 .webm .ogv .vtt .woff .woff2 .ttf .otf`)
	// Files of dataKinds serve tools as often as pages, so one goes only if the page names it.
	dataKinds = strings.Fields(`.json .txt .csv .tsv .xml .bin .dat .data .pck .atlas .fnt .tmx .tsj .tmj .ldtk .obj .mtl
		.glsl .vert .frag .wgsl`)
	// Files of namingKinds may name others.
	namingKinds = strings.Fields(".html .htm .js .mjs .css .json .xml .gltf .tmx .tmj .ldtk .obj")
)

// Patterns are compiled where they are used, which keeps package regexp out of the page's core.
const (
	keyName    = `(?i)(^|/)(id_(rsa|dsa|ecdsa|ed25519)[^/]*|results\.db[^/]*|understudy\.conf)$|\.(key|p12|pfx|jks|keystore|ppk|env)$`
	secretName = `(?i)(^|[/._-])(secrets?|credentials?|passwords?)\.\w+$`
	privateKey = `PRIVATE KEY( BLOCK)?-----(\\[rn]|\s)+([A-Za-z0-9+/]{32}|[\w-]+: )|understudy-key \d+\s+[0-9a-f]{64}`
	// dataMark matches what only a data folder has. Its first group is that folder.
	dataMark = `^(|.*/)(keys/\d+\.(key|lock)|modules/played/[^/]+|results\.db)$`
	// ownData matches the rest of a data folder, for when it is the package's folder itself.
	ownData = `^(keys|replays|modules/played|cache|pending|desync|rooms|arena|programs)/|^(profile\.json|public-peers\.txt)$`
)

func isKind(name string, kinds []string) bool {
	return slices.Contains(kinds, strings.ToLower(path.Ext(name)))
}

// DataFolders finds the data folders among some paths, and returns a test of whether a path is in one.
func DataFolders(names []string) func(name string) bool {
	var folders []string
	marks, own := regexp.MustCompile(dataMark), regexp.MustCompile(ownData)
	for _, name := range names {
		// A database at the top says nothing of the folders beside it.
		if mark := marks.FindStringSubmatch(name); mark != nil && name != "results.db" && !slices.Contains(folders, mark[1]) {
			folders = append(folders, mark[1])
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			return strings.HasPrefix(name, folder) && (folder != "" || own.MatchString(name))
		})
	}
}

// A selection is the files that go to players, as they are being chosen.
type selection struct {
	manifest
	read    func(name string, most int) ([]byte, error)
	space   int
	allowed []string // all but keys and data folders
	chosen  map[string][]byte
}

// choose returns the content of each file that goes. names has no litter.
func choose(names []string, read func(name string, most int) ([]byte, error)) (map[string][]byte, error) {
	s, inData := &selection{read: read, space: maxUnpacked, chosen: map[string][]byte{}}, DataFolders(names)
	keys := regexp.MustCompile(keyName)
	s.allowed = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return inData(name) || IsSource(name) || keys.MatchString(name) })
	for _, step := range []func() error{s.takeManifest, s.takeListed, s.takePage, s.takeModule} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s.chosen, nil
}

func (s *selection) find(file string) string {
	if i := slices.IndexFunc(s.allowed, func(name string) bool { return strings.EqualFold(name, file) }); i >= 0 {
		return s.allowed[i]
	}
	return ""
}

// take chooses those files that are wanted, unless they hold a private key.
func (s *selection) take(wanted func(name string) bool) error {
	secret := regexp.MustCompile(secretName)
	for _, name := range s.allowed {
		if _, taken := s.chosen[name]; taken || !wanted(name) {
			continue
		}
		if secret.MatchString(name) && !isKind(name, mediaKinds) && !s.spellsOut(name) {
			continue
		}
		content, err := s.read(name, s.space+1)
		switch {
		case err != nil:
			return err
		case holdsKey(content) && !strings.EqualFold(name, ModuleFile) && !strings.EqualFold(name, PageFile):
			continue
		case holdsKey(content):
			return fmt.Errorf("its %s holds a private key, which every player would get; take the key out", name)
		case len(content) > s.space:
			return errTooLarge
		case len(s.chosen) == maxFiles:
			return errTooMany
		}
		s.chosen[name], s.space = content, s.space-len(content)
	}
	return nil
}

func holdsKey(content []byte) bool {
	// The pattern alone is slow over megabytes.
	return (bytes.Contains(content, []byte("PRIVATE KEY")) || bytes.Contains(content, []byte("understudy-key "))) && regexp.MustCompile(privateKey).Match(content)
}

func (s *selection) takeModule() error {
	return s.take(func(name string) bool { return strings.EqualFold(name, s.moduleFile()) || name == s.Rules })
}

func (s *selection) takeManifest() (err error) {
	file := s.find(ManifestFile)
	if err = s.take(func(name string) bool { return name == file }); err == nil && file != "" {
		s.manifest, err = parseManifest(s.chosen[file])
	}
	return err
}

func (s *selection) takeListed() error {
	for _, pattern := range s.Files {
		if !slices.ContainsFunc(s.allowed, func(name string) bool { return covers(pattern, name) }) {
			return fmt.Errorf("its %s lists %.80q, and it has no such file that may be sent; keys, hidden files, Go source and data folders never are", ManifestFile, pattern)
		}
	}
	if s.Picture != "" && (s.find(s.Picture) == "" || !isKind(s.Picture, mediaKinds)) {
		return fmt.Errorf("its %s names the picture %.80q, and it has no such picture", ManifestFile, s.Picture)
	}
	return s.take(func(name string) bool {
		return slices.ContainsFunc(s.Files, func(pattern string) bool { return covers(pattern, name) })
	})
}

// takePage takes code and media, and the data that can be reached by name from the page.
func (s *selection) takePage() error {
	page := s.find(PageFile)
	if page == "" {
		return nil
	}
	err := s.take(func(name string) bool { return isKind(name, codeKinds) || isKind(name, mediaKinds) })
	said, reached := mentions{}, map[string]bool{page: true}
	for fresh := []string{page}; len(fresh) > 0 && err == nil; {
		for _, name := range fresh {
			if isKind(name, namingKinds) {
				said.add(s.chosen[name])
			}
		}
		fresh = nil
		for _, name := range s.allowed {
			if !reached[name] && said.has(name) {
				reached[name], fresh = true, append(fresh, name)
			}
		}
		err = s.take(func(name string) bool { return reached[name] && isKind(name, dataKinds) })
	}
	return err
}

// mentions are the words of some text that could be parts of a path, in lower case.
type mentions map[string]bool

func partsPaths(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
}

func (m mentions) add(text []byte) {
	for rest := strings.ToLower(string(text)); rest != ""; {
		rest = strings.TrimLeftFunc(rest, partsPaths)
		end := strings.IndexFunc(rest, partsPaths)
		if end < 0 {
			end = len(rest)
		}
		word := rest[:end]
		if rest = rest[end:]; strings.HasPrefix(rest, "/") {
			word += "/"
		}
		m[word] = true
	}
}

// has reports whether a file is named, or its name is put together, as in
// `levels/${name}.json` or 'level' + n + '.json'.
func (m mentions) has(name string) bool {
	name = strings.ToLower(name)
	base, kind := path.Base(name), path.Ext(name)
	if !slices.ContainsFunc(strings.FieldsFunc(base, partsPaths), func(word string) bool { return !m[word] }) {
		return true
	}
	stem := strings.TrimSuffix(base, kind)
	series := strings.TrimRightFunc(stem, unicode.IsDigit)
	return m[kind] && (series != stem && m[series] || path.Dir(name) != "." && m[path.Base(path.Dir(name))+"/"])
}
