package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write the generated part of docs/reference.md")

// referenceOfFlags lists the commands, and each flag of those that run a peer once.
func referenceOfFlags() string {
	var text strings.Builder
	root := new(app).root()
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			fmt.Fprintf(&text, "- `%s`: %s\n", cmd.Use, cmd.Short)
		}
	}
	listed := map[string]bool{}
	list := func(heading string, flags *pflag.FlagSet) {
		fmt.Fprintf(&text, "\n%s:\n\n", heading)
		flags.VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			if f.Hidden || listed[f.Name] {
				return
			}
			if listed[f.Name] = true; !strings.Contains("|false|0|[]|", "|"+f.DefValue+"|") && f.DefValue != "" {
				usage += " (default: " + f.DefValue + ")"
			}
			fmt.Fprintf(&text, "- `%s`: %s\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
		})
	}
	list("Every command takes", root.PersistentFlags())
	for _, part := range [][2]string{{"join", "`host` and `join` take"}, {"host", "`host` adds"}, {"serve", "`serve` takes most of those, and"}} {
		cmd, _, _ := root.Find(part[:1])
		list(part[1], cmd.Flags())
	}
	return text.String()
}

func TestTheReferenceListsTheFlags(t *testing.T) {
	const path = "../../../docs/reference.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?s)<!-- generated -->.*<!-- end of generated -->`).
		ReplaceAllLiteralString(string(page), "<!-- generated -->\n"+referenceOfFlags()+"<!-- end of generated -->")
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/reference.md is out of date; run go test ./internal/ui/cli -run Reference -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
