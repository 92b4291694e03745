package scenario

import (
	"embed"
	"io/fs"
	"strings"

	"stampede/internal/spec"
)

//go:embed demos/*.yaml
var demos embed.FS

// DefaultDemo is the one that runs when none is named.
const DefaultDemo = "herd"

// DemoNames lists the built-in demos.
func DemoNames() []string {
	entries, _ := fs.ReadDir(demos, "demos") // the folder is built in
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

// Demo returns a demo's settings.
func Demo(name string) (Input, error) {
	text, err := DemoText(name)
	if err != nil {
		return nil, err
	}
	in, err := ParseYAML(name+".yaml", text)
	if err == nil {
		in[demo] = []Value{{Text: name}}
	}
	return in, err
}
