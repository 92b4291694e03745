package config

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"stampede/internal/human"
	"stampede/internal/spec"
)

//go:embed demos/*.yaml
var demos embed.FS

// DefaultDemo is the one that runs when none is named.
const DefaultDemo = "herd"

// DemoNames lists the built-in demos.
func DemoNames() []string {
	entries, _ := fs.ReadDir(demos, "demos") // cannot fail: the folder is embedded
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// DemoText returns a demo's scenario file.
func DemoText(name string) (string, error) {
	text, err := demos.ReadFile("demos/" + name + ".yaml")
	if err != nil {
		return "", spec.Unknown("demo", name, DemoNames())
	}
	return string(text), nil
}

// Demo returns a demo's settings, overridden by flags. The title and the description are true only of the
// demo as it was written, so they are dropped if a flag changes its load, its policies or its faults.
func Demo(name string, flags Input) (Input, error) {
	text, err := DemoText(name)
	if err != nil {
		return nil, err
	}
	in, err := ParseYAML(name+".yaml", text)
	if err != nil {
		return nil, err
	}
	in[demoKey] = []Value{{Text: name}}
	if changed := flagsThatChange(in, flags); len(changed) > 0 {
		in["name"] = []Value{{Text: "The " + name + " demo, changed by " + human.List(changed)}}
		delete(in, "description")
	}
	return in.Override(flags), nil
}

// flagsThatChange names the flags that make a demo into a different test.
func flagsThatChange(in, flags Input) []string {
	harmless := append(OptionsIn(GroupOutput), "seed", "simulate", "threshold", "dry-run")
	var changed []string
	for _, name := range optionNames(Options) {
		given := flags.Texts(name)
		differs := len(given) > 0 && !slices.Equal(given, in.Texts(name))
		if differs && !slices.Contains(harmless, name) {
			changed = append(changed, "--"+name)
		}
	}
	return changed
}
