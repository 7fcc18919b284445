package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/ui/config"
)

const (
	configName = "understudy.conf"
	envPrefix  = "UNDERSTUDY_"
)

// A setting is a flag's value from the file or the environment.
type setting struct {
	name, value string
	scope       string // the one command that it is for, or ""
	where       string
}

// peerCommands take every setting. Others take those of every command, and db.
var peerCommands = []string{"host", "join", "serve"}

// notSettings are flags that say what to do this once.
var notSettings = []string{"config", "help", "json", "match", "resume", "version"}

func settable(flag *pflag.Flag) bool {
	return flag != nil && !flag.Hidden && !slices.Contains(notSettings, flag.Name)
}

// configure gives each flag that was not typed its value from the environment, or else the file.
func (a *app) configure(cmd *cobra.Command) error {
	if err := a.apply(cmd, environment(cmd)); err != nil {
		return err
	}
	path := cmp.Or(a.configFile, os.Getenv(envPrefix+"CONFIG"))
	if path == "" {
		path = filepath.Join(a.storeFolder(), configName)
		if _, err := os.Stat(path); err != nil || a.storeFolder() == "" {
			return nil
		}
	}
	lines, err := config.Read(path)
	if errors.As(err, new(*os.PathError)) {
		return usagef("the configuration cannot be read (%v); check --config", err)
	} else if err != nil {
		return usageError{err}
	}
	var scoped, general []setting
	seen := map[string]int{}
	for _, line := range lines {
		s := setting{name: line.Name, value: line.Value, where: fmt.Sprintf("%s, line %d", path, line.Line)}
		if scope, name, ok := strings.Cut(s.name, "."); ok && slices.Contains(peerCommands, scope) {
			s.scope, s.name = scope, name
		}
		flag, err := s.check(cmd.Root())
		if err != nil {
			return err
		}
		if earlier := seen[line.Name]; earlier != 0 && flag.Value.Type() != "stringArray" && s.name != "relay" {
			return usagef("%s: %s is set on line %d too; remove one", s.where, line.Name, earlier)
		}
		if seen[line.Name] = line.Line; s.scope == "" {
			general = append(general, s)
		} else {
			scoped = append(scoped, s)
		}
	}
	if err := a.apply(cmd, scoped); err != nil {
		return err
	}
	return a.apply(cmd, general)
}

func environment(cmd *cobra.Command) (settings []setting) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := envPrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		values := []string{os.Getenv(variable)}
		if flag.Value.Type() == "stringArray" {
			values = strings.Split(values[0], ",")
		}
		for _, value := range values {
			if value != "" {
				settings = append(settings, setting{name: flag.Name, value: value, where: variable})
			}
		}
	})
	return settings
}

// flagIn returns the flag that a setting means to a command, or nil.
func (s setting) flagIn(cmd *cobra.Command) *pflag.Flag {
	flag, name := cmd.Flag(s.name), cmd.Name()
	if !cmd.HasParent() {
		name = "host" // The lobby has some of its flags.
	}
	_, isSwitch := parseSwitch(s.value)
	switch {
	case !settable(flag) || s.scope != "" && s.scope != name:
	case !slices.Contains(peerCommands, name) && s.name != "db" && cmd.Root().PersistentFlags().Lookup(s.name) == nil:
	case s.scope == "" && s.name == "game" && name != "serve":
	case s.scope == "" && s.name == "relay" && isSwitch != (flag.Value.Type() == "bool"): // To serve it is a switch, and to others an address.
	default:
		return flag
	}
	return nil
}

// check finds a mistake whichever command runs, so that none lies in wait.
func (s setting) check(root *cobra.Command) (*pflag.Flag, error) {
	nearest, best := "", 3
	for _, cmd := range root.Commands() {
		if !slices.Contains(peerCommands, cmd.Name()) || s.scope != "" && s.scope != cmd.Name() {
			continue
		}
		if flag := s.flagIn(cmd); flag != nil {
			_, err := s.valueFor(flag)
			return flag, err
		}
		for _, flags := range []*pflag.FlagSet{cmd.Flags(), root.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				if d := distance(s.name, flag.Name); d > 0 && d < best && settable(flag) {
					nearest, best = flag.Name, d
				}
			})
		}
	}
	if nearest != "" {
		return nil, usagef("%s: unknown setting %q; did you mean %s?", s.where, s.name, nearest)
	}
	return nil, usagef("%s: unknown setting %q; use the name of a flag of %s", s.where, s.name, cmp.Or(s.scope, "host, join or serve"))
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func parseSwitch(value string) (on, ok bool) {
	value = strings.ToLower(value)
	on = slices.Contains([]string{"true", "yes", "on", "1"}, value)
	return on, on || slices.Contains([]string{"false", "no", "off", "0"}, value)
}

// valueFor checks a value's type, and spells it as the flag wants.
func (s setting) valueFor(flag *pflag.Flag) (string, error) {
	value, want := s.value, ""
	switch flag.Value.Type() {
	case "bool":
		on, ok := parseSwitch(value)
		if value = strconv.FormatBool(on); !ok {
			want = "true or false"
		}
	case "int":
		n, err := strconv.ParseInt(value, 10, 32)
		if value = strconv.FormatInt(n, 10); err != nil {
			want = "a whole number"
		}
	case "duration":
		var scratch pflag.FlagSet
		scratch.Duration("d", 0, "")
		if value = strings.ToLower(strings.ReplaceAll(value, " ", "")); scratch.Set("d", value) != nil {
			want = "a time with its unit, such as 5s"
		}
	}
	if want != "" {
		return "", usagef("%s: %s cannot be %q; use %s", s.where, s.name, s.value, want)
	}
	return value, nil
}

// apply sets the flags that nothing has set before.
func (a *app) apply(cmd *cobra.Command, settings []setting) error {
	settings = slices.DeleteFunc(settings, func(s setting) bool { return s.flagIn(cmd) == nil || s.flagIn(cmd).Changed })
	for _, s := range settings {
		value, err := s.valueFor(s.flagIn(cmd))
		if err == nil {
			err = cmd.Flags().Set(s.name, value)
		}
		if err != nil {
			return err
		}
	}
	a.settings = append(a.settings, settings...)
	return nil
}

// blame says where a refused value was set, if it was not on the command line.
// A refusal names the flag, or quotes the value.
func (a *app) blame(err error) error {
	if !isUsage(err) || strings.Contains(err.Error(), ", line ") {
		return err
	}
	words := strings.FieldsFunc(strings.ToLower(err.Error()), func(r rune) bool { return strings.ContainsRune(" ;,", r) })
	names := func(s setting) bool { return slices.Contains(words, "--"+s.name) }
	quotes := func(s setting) bool {
		key, _, _ := strings.Cut(strings.ToLower(s.value), "=")
		key = strings.TrimSpace(key[strings.LastIndex(key, ".")+1:])
		return s.name != "password" && strings.Contains(err.Error(), strconv.Quote(s.value)) ||
			s.name == "set" && (slices.Contains(words, key) || slices.Contains(words, strconv.Quote(key)))
	}
	for _, test := range []func(setting) bool{quotes, names} {
		if i := slices.IndexFunc(a.settings, test); i >= 0 {
			return usagef("%s: %w", a.settings[i].where, err)
		}
	}
	return err
}
