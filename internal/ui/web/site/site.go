// Package site serves a package's client as the web site that it is. The client came from
// another player, so the site has an origin of its own, from which nothing else can be reached.
package site

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/understudy/understudy/internal/core/bundle"
)

// Ours is the folder of the files that every site is given. No package can have a hidden one.
const Ours = "/.understudy/"

// Browsers must keep every file without asking again, since its server may die.
const forever = "private, max-age=31536000, immutable"

const policy = "sandbox allow-scripts allow-same-origin allow-forms allow-pointer-lock; " +
	"default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; object-src 'none'; form-action 'none'; frame-ancestors 'self' "

// types are those that browsers insist on, and that a system may lack or have wrong.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".htm": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".mjs": "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8", ".json": "application/json", ".wasm": "application/wasm", ".svg": "image/svg+xml", ".vtt": "text/vtt",
	".mp3": "audio/mpeg", ".ogg": "audio/ogg", ".wav": "audio/wav", ".m4a": "audio/mp4", ".mp4": "video/mp4", ".webm": "video/webm",
}

var encodings = map[string]string{".gz": "gzip", ".br": "br"}

// A Site is one package's client.
type Site struct {
	Digest string
	*bundle.Client
	byName, byLooseName map[string]*zip.File
}

// New returns nil for a package with no client.
func New(digest string, data []byte) *Site {
	s := &Site{digest, bundle.ReadClient(data), map[string]*zip.File{}, map[string]*zip.File{}}
	if s.Client == nil {
		return nil
	}
	for _, f := range s.Files {
		s.byName[f.Name], s.byLooseName[loosely(f.Name)] = f, f
	}
	return s
}

// loosely lets what worked on its author's disk, which may ignore case and how accents are spelled, work here.
func loosely(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Find returns the file that a path means, or nil.
func (s *Site) Find(urlPath string) *zip.File {
	name := strings.TrimPrefix(urlPath, "/")
	if name == "" || strings.HasSuffix(name, "/") {
		name += bundle.PageFile
	}
	return cmp.Or(s.byName[name], s.byLooseName[loosely(name)])
}

// Address returns the path at which a file is kept.
func Address(f *zip.File) string { return (&url.URL{Path: "/" + f.Name}).EscapedPath() }

// Confine sets the headers that keep a client in, and refuses what would outlive it. Only pages may frame it.
func Confine(w http.ResponseWriter, r *http.Request, pages string) (allowed bool) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy+pages)
	header.Set("Connection-Allowlist", "(response-origin);redirects=allow;webrtc=block") // No policy covers WebRTC or preconnect.
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if r.Header.Get("Service-Worker") != "" || r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.Error(w, "A package can only read its own files.", http.StatusForbidden)
		return false
	}
	return true
}

// ServeOurs serves a file under Ours.
func ServeOurs(w http.ResponseWriter, r *http.Request, files fs.FS) {
	if path.Ext(r.URL.Path) == ".js" {
		w.Header().Set("Cache-Control", forever)
	}
	http.ServeFileFS(w, r, files, strings.TrimPrefix(r.URL.Path, Ours))
}

// Serve serves one of the site's files.
func (s *Site) Serve(w http.ResponseWriter, r *http.Request, f *zip.File) {
	header, name := w.Header(), strings.ToLower(f.Name)
	header.Set("Cache-Control", forever)
	encoding := encodings[path.Ext(name)]
	if encoding != "" {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	kind := cmp.Or(types[path.Ext(name)], mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
	isPage := strings.HasPrefix(kind, "text/html") && encoding == ""
	if !isPage && (r.URL.Path != "/"+f.Name || r.URL.RawQuery != "") {
		http.Redirect(w, r, Address(f), http.StatusTemporaryRedirect) // That is the copy that was fetched ahead.
		return
	}
	// Fetching ahead does not replace a copy that a frame has navigated to, so only the one that names its version is kept.
	isVersioned := r.URL.Path == "/" && r.URL.RawQuery != "" && strings.HasPrefix(s.Digest, r.URL.RawQuery)
	if isPage && !isVersioned && (strings.Contains(r.Header.Get("Accept"), "text/html") || r.URL.RequestURI() != Address(f)) {
		header.Set("Cache-Control", "no-store")
	}
	content, err := bundle.Read(f)
	if err != nil {
		header.Set("Cache-Control", "no-store")
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	isMedia := strings.HasPrefix(kind, "audio/") || strings.HasPrefix(kind, "video/") // Players ask for ranges of these.
	switch {
	case encoding != "":
	case isPage:
		content = withAPI(asUTF8(content))
	case strings.HasPrefix(kind, "text/javascript") && !bytes.Equal(content, asUTF8(content)):
		content = asUTF8(content)
	case !isMedia && f.Method == zip.Deflate && f.CompressedSize64 < f.UncompressedSize64/4*3 && r.Header.Get("Range") == "" && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
		content, encoding = asGzip(f), "gzip"
	}
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	header.Set("Content-Type", kind)
	header.Set("ETag", `"`+s.Digest+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// asGzip frames a file's bytes as they are in the zip, which spares compressing them again for each phone.
func asGzip(f *zip.File) []byte {
	framed := bytes.NewBufferString("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff")
	if raw, err := f.OpenRaw(); err == nil { // It has just been read.
		_, _ = io.Copy(framed, raw)
	}
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(framed.Bytes(), f.CRC32), uint32(f.UncompressedSize64))
}
