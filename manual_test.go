package understudy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	listing   = regexp.MustCompile("(?s)```.*?```")
	link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 -]`)
)

func hasHeading(page []byte, slug string) bool {
	for _, h := range heading.FindAllSubmatch(page, -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(string(h[1])), ""), " ", "-") == slug {
			return true
		}
	}
	return false
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, path := range append(pages, "README.md", "CHANGELOG.md") {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range link.FindAllStringSubmatch(listing.ReplaceAllString(string(page), ""), -1) {
			target := path
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(path), l[1])
			}
			_, err := os.Stat(target)
			if text, _ := os.ReadFile(target); err != nil || l[2] != "" && !hasHeading(text, l[2]) {
				t.Errorf("%s links to %s#%s, which is not there", path, l[1], l[2])
			}
		}
	}
}
