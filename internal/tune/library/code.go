package library

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/retry"
	"stampede/internal/spec"
)

//go:embed code/*.tmpl
var codeFiles embed.FS

var templateFuncs = template.FuncMap{
	"ms":      time.Duration.Milliseconds,
	"seconds": func(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) },
	"connect": func(d time.Duration) time.Duration { return min(d, 5*time.Second) }, // the Python SDKs' own limit
	"half":    func(d time.Duration) time.Duration { return d / 2 },
	"goTime":  goTime,
	"quoted":  quoted,
}

// templates are parsed on first use, since only tune needs them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs).ParseFS(codeFiles, "code/*.tmpl"))
})

// Code returns the complete settings, in the library's language. The library must have code.
func (c Config) Code() string {
	rules := retry.NewRules(c.Policy, 0, 0, 0)
	on := &c.Policy.On
	v := templateData{
		Settings:           c.settings,
		Deadline:           rules.Deadline,
		MaxHint:            rules.Hints.Max,
		Attempts:           c.settings.Retries + 1,
		Statuses:           statusesIn(on),
		OwnList:            c.triggers() == nil,
		RetriesTimeouts:    on.Has(outcome.Timeout),
		RetriesConnections: on.Has(outcome.Reset),
		Methods:            []string{"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"},
		GuardsWrites:       c.guardsWrites(),
		RepeatsWrites:      c.repeatsAllWrites(),
	}
	if rules.HasTimeout() {
		v.Timeout = rules.Timeout
	}
	if v.RepeatsWrites {
		v.Methods = slices.Concat(v.Methods, c.habits.WriteMethods)
	}
	var code strings.Builder
	if err := templates().ExecuteTemplate(&code, c.Library.Name+".tmpl", v); err != nil {
		panic(err) // the templates are built in, and the tests execute every one
	}
	return strings.TrimSpace(code.String()) + "\n"
}

// LeftToCaller lists what the user's own code must do, because the library has no setting for it.
func (c Config) LeftToCaller() []string {
	all := []string{}
	libraryAddsKeys := c.Policy.Keys == retry.KeyWrites
	if c.habits.KeyedWrites && !libraryAddsKeys {
		all = append(all, "gives each write an Idempotency-Key, the same on all its attempts")
	}
	if c.Library.NoTimeout && c.settings.Timeout > 0 {
		all = append(all, "ends an attempt after "+spec.FormatDuration(c.settings.Timeout))
	}
	if c.habits.Deadline > 0 && !c.Library.HasDeadline {
		all = append(all, "ends a call after "+spec.FormatDuration(c.habits.Deadline))
	}
	return all
}

// templateData is what a template can use. A time of zero means no limit.
type templateData struct {
	Settings
	Attempts int
	Deadline time.Duration
	MaxHint  time.Duration // a longer Retry-After ends the call

	Statuses                            statusSet
	OwnList                             bool // what is retried is the library's default
	RetriesTimeouts, RetriesConnections bool

	Methods       []string // those that are retried
	GuardsWrites  bool     // the code must hold back writes that have no idempotency key
	RepeatsWrites bool     // the code must tell the library to retry every write
}

// StrategyName is empty if the library uses its own formula.
func (v templateData) StrategyName() string {
	if v.Strategy == retry.OwnFormula {
		return ""
	}
	return v.Strategy.Name
}

// Jitters reports whether Wait draws a random number.
func (v templateData) Jitters() bool {
	return v.Strategy != retry.Fixed && v.Strategy != retry.Exponential
}

// Wait returns an expression for the wait in milliseconds. Its arguments are how the
// language writes its min function, 2^(n−1), and a random number from 0 to 1.
func (v templateData) Wait(minFunction, doubling, random string) string {
	delay := strconv.FormatInt(v.Base.Milliseconds(), 10)
	if v.Grows() {
		delay = fmt.Sprintf("%s(%d, %s * %s)", minFunction, v.Cap.Milliseconds(), delay, doubling)
	}
	switch v.Strategy {
	case retry.Full:
		return delay + " * " + random
	case retry.Equal:
		return delay + " * (1 + " + random + ") / 2"
	case retry.Jittered:
		return delay + " * (0.5 + " + random + ")"
	default:
		return delay
	}
}

// Grows reports whether later waits are longer than the first.
func (v templateData) Grows() bool { return v.Strategy != retry.Fixed && v.Cap > v.Base }

func goTime(d time.Duration) string {
	if d%time.Second == 0 {
		return fmt.Sprintf("%d * time.Second", d/time.Second)
	}
	return fmt.Sprintf("%d * time.Millisecond", d.Milliseconds())
}

// quoted writes the items of a list of strings. A method's characters need no more escaping than this.
func quoted(items []string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strconv.Quote(item)
	}
	return strings.Join(texts, ", ")
}
