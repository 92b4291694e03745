// Package internal_test holds the packages to the layers that docs/architecture.md describes.
package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

// layers lists every package. One may import those of earlier layers, and those before it in its own.
var layers = [][]string{
	// Small parts that know nothing of load tests.
	{"human", "spec", "draw", "timerq", "hist", "secret", "coding", "files", "process", "clock"},
	// Plain data.
	{"outcome", "message", "result"},
	// The rules of a test.
	{"schedule", "backoff", "retry", "fault", "request/template", "request/check", "request", "request/targets"},
	// What a result means, and how it is shown.
	{"analysis", "threshold", "diff", "report/chart", "report/term", "report"},
	// Making a result.
	{"record", "call", "sim", "transport", "workers", "faultserver", "faultserver/admin", "scenario", "engine"},
	// What the commands are built from.
	{"config", "preview", "tune/library", "tune", "audit", "fleet", "fleet/kube"},
}

// pure packages take time and a seed as arguments.
var pure = []string{"call", "sim", "schedule", "retry", "backoff", "fault", "analysis", "threshold", "diff", "result", "record"}

// source is what one package's files, tests aside, import and use.
type source struct {
	imports map[string]bool // the project's own by their paths under internal/
	uses    map[string]bool // such as "os.Getenv"
}

func readSources(t *testing.T) map[string]source {
	t.Helper()
	sources := map[string]source{}
	testkit.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		dir := filepath.ToSlash(filepath.Dir(name))
		forTests := strings.HasSuffix(name, "_test.go") || strings.HasSuffix(dir, "test") || dir == "testkit"
		if err != nil || filepath.Ext(name) != ".go" || forTests {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if sources[dir].imports == nil {
			sources[dir] = source{imports: map[string]bool{}, uses: map[string]bool{}}
		}
		sources[dir].add(file)
		return nil
	}))
	return sources
}

func (s source) add(file *ast.File) {
	imported := map[string]bool{}
	for _, spec := range file.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		s.imports[strings.TrimPrefix(name, "stampede/internal/")] = true
		imported[path.Base(strings.TrimSuffix(name, "/v2"))] = true
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && imported[name.Name] {
				s.uses[name.Name+"."+selector.Sel.Name] = true
			}
		}
	}
}

// reaches returns a chain of imports from one of the project's packages to any of the unwanted ones, or nil.
func reaches(sources map[string]source, from string, unwanted ...string) []string {
	for _, name := range slices.Sorted(maps.Keys(sources[from].imports)) {
		if slices.Contains(unwanted, name) {
			return []string{from, name}
		}
		if chain := reaches(sources, name, unwanted...); chain != nil {
			return append([]string{from}, chain...)
		}
	}
	return nil
}

func TestImportsGoOneWay(t *testing.T) {
	sources, order := readSources(t), slices.Concat(layers...)
	testkit.Equal(t, "the packages that have a layer", slices.Sorted(slices.Values(order)), slices.Sorted(maps.Keys(sources)))
	for place, name := range order {
		for imported := range sources[name].imports {
			if slices.Index(order, imported) > place {
				t.Errorf("%s imports %s, which is above it", name, imported)
			}
		}
	}
}

func TestPackagesLinkOnlyWhatTheirJobNeeds(t *testing.T) {
	sources := readSources(t)
	unwanted := map[string][]string{
		"result":      {"net", "net/http", "os"},
		"report":      {"transport", "request"},
		"engine":      {"report"},
		"faultserver": {"report"},
		"tune":        {"config"},
	}
	for _, name := range pure {
		unwanted[name] = append(unwanted[name], "clock", "transport", "files")
	}
	for name, others := range unwanted {
		if chain := reaches(sources, name, others...); chain != nil {
			t.Errorf("%s must not link %s: %s", name, chain[len(chain)-1], strings.Join(chain, " -> "))
		}
	}
}

func TestOnlyTheCommandReadsTheEnvironmentOrTunesTheRuntime(t *testing.T) {
	banned := []string{
		"os.Getenv", "os.LookupEnv", "os.Environ", "os.Setenv", "os.ExpandEnv", "httpproxy.FromEnvironment",
		"http.ProxyFromEnvironment", "runtime.GC", "debug.SetGCPercent", "debug.FreeOSMemory",
	}
	checkUnused(t, readSources(t), slices.Concat(layers...), banned)
}

func TestPurePackagesHaveNoClockAndNoRandomnessOfTheirOwn(t *testing.T) {
	banned := []string{
		"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.AfterFunc",
		"time.Tick", "time.NewTimer", "time.NewTicker",
		"rand.N", "rand.Int", "rand.IntN", "rand.Int64N", "rand.Uint64", "rand.Float64", "rand.Perm", "rand.Shuffle", "rand.Read",
	}
	checkUnused(t, readSources(t), pure, banned)
}

func checkUnused(t *testing.T, sources map[string]source, packages, banned []string) {
	t.Helper()
	for _, name := range packages {
		for _, function := range banned {
			if sources[name].uses[function] {
				t.Errorf("%s uses %s", name, function)
			}
		}
	}
}
