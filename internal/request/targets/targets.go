// Package targets reads files of requests: lists of URLs, vegeta's two formats,
// curl commands and HAR. It tells which a file is from its first line.
package targets

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"stampede/internal/files"
	"stampede/internal/message"
	"stampede/internal/request"
)

// Limits on what is read.
const (
	MaxFile = 512 * files.MiB
	MaxBody = 256 * files.MiB
)

// File is what a targets file holds. A request's Method is empty if the file gave none.
type File struct {
	Requests []request.Request
	Notes    []string // what the user should know of how it was read
	Cautions []string // what the user must know, however quiet the run
	Read     []string // the files of bodies
	TLS      TLSFiles
}

// Replay says where the requests will go, and what to keep of a recording.
type Replay struct {
	// Getenv looks up the variables that a file names.
	Getenv func(name string) string
	Hosts  []string // "all" keeps every one
	Target string   // a URL, whose host is preferred if the recording has it
	// Reroutes reports whether the run connects somewhere else for an origin.
	Reroutes func(message.Origin) bool
	// Deletes keeps those requests, and Credentials lets those go to another host.
	Deletes, Credentials bool
	Conditionals         bool // keeps the headers by which the browser's cache asked for a 304
}

type parser struct {
	File
	path   string
	read   files.Reader
	bodies map[string]string
}

var otherTools = regexp.MustCompile(`(?i)^(await )?fetch\(|^\$session|^Invoke-(WebRequest|RestMethod)`)

// Parse reads the text of a targets file. An error starts with the file and the
// line, and never quotes it.
func Parse(path, text string, replay Replay, read files.Reader) (*File, error) {
	p := &parser{path: shownPath(path), read: read, bodies: map[string]string{}}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	line, first := firstContent(text)
	var err error
	switch {
	case isHAR(text):
		err = p.parseHAR(text, replay)
	case len(replay.Hosts) > 0 || replay.Deletes || replay.Credentials || replay.Conditionals:
		err = fmt.Errorf("%s is not a HAR file, so --har-host and --har-keep do not apply", p.path)
	case strings.HasPrefix(first, "{") && !strings.HasPrefix(first, "{{"):
		err = p.parseJSONLines(text)
	case first == "[" || strings.HasPrefix(first, "[{"):
		err = p.errorAt(line, errors.New("write one JSON object on each line, with no array around them"))
	case startsWithCurl.MatchString(first):
		err = p.parseCurl(text, replay.Reroutes)
	case otherTools.MatchString(first):
		err = p.errorAt(line, errors.New(`this was copied as fetch or PowerShell; use "Copy as cURL"`))
	case strings.Contains(first, "\x00"):
		err = p.errorAt(line, errors.New("this is not text; save the file as UTF-8"))
	default:
		err = p.parseList(text)
	}
	if err == nil && len(p.Requests) == 0 {
		err = fmt.Errorf("%s holds no requests", p.path)
	}
	return &p.File, err
}

func shownPath(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// firstContent returns the first line that is neither blank nor a comment, and its number.
func firstContent(text string) (int, string) {
	for number, line := range lines(text) {
		if line != "" && !isComment(line) {
			return number, line
		}
	}
	return 0, ""
}

func isComment(line string) bool { return line[0] == '#' || strings.HasPrefix(line, "// ") }

// lines yields each line's number and its text, trimmed.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			// Files that were joined together have a byte order mark in the middle.
			if number++; !yield(number, strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))) {
				return
			}
		}
	}
}

func (p *parser) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", p.path, line, err)
}

// bodyFile reads a file that the targets name, once.
func (p *parser) bodyFile(name string) (string, error) {
	if body, known := p.bodies[name]; known {
		return body, nil
	}
	if name == "-" {
		return "", errors.New("a body cannot come from standard input here; name a file")
	}
	path := p.locate(name)
	data, err := p.read(path, MaxBody)
	p.bodies[name], p.Read = string(data), append(p.Read, path)
	return p.bodies[name], err
}

// locate looks for a file in the working folder, as vegeta and curl do, or else beside the targets.
func (p *parser) locate(name string) string {
	if _, err := os.Stat(name); err != nil && filepath.IsLocal(name) {
		return filepath.Join(filepath.Dir(p.path), name)
	}
	return name
}
