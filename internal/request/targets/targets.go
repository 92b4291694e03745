// Package targets reads files of requests: lists of URLs, vegeta's two formats, curl commands and HAR recordings.
// It tells the format from the start of the file.
package targets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/files"
	"stampede/internal/message"
	"stampede/internal/request"
)

// The largest targets file, and the largest body of one request.
const (
	MaxFile = 512 * files.MiB
	MaxBody = 256 * files.MiB
)

// File is what a targets file holds. A request's Method is empty if the file gave none.
type File struct {
	Requests []request.Request
	Notes    []string // how the file was read, for the user's information
	Cautions []string // what the user must be told, even in a quiet run
	Read     []string // the paths of the other files that were read, such as bodies
	TLS      TLSFiles
}

func (f *File) note(sentence string) { f.Notes = appendOnce(f.Notes, sentence) }

func (f *File) caution(sentence string) { f.Cautions = appendOnce(f.Cautions, sentence) }

func appendOnce(sentences []string, sentence string) []string {
	if slices.Contains(sentences, sentence) {
		return sentences
	}
	return append(sentences, sentence)
}

// Replay says where the requests will go, and what to keep of a recording.
type Replay struct {
	// Getenv looks up the variables that a file names. If it is nil, no variable is set.
	Getenv func(name string) string
	// Target is the URL that the requests will be moved to, if any. If a recording has its host, that host is kept.
	Target string
	// Reroutes reports whether the run connects to some other address in place of an origin. It may be nil.
	Reroutes func(message.Origin) bool

	// The rest apply only to a recording.
	Hosts        []string // the hosts whose requests are kept; "all" keeps every one
	Deletes      bool     // keep DELETE requests
	Credentials  bool     // send recorded credentials even to another host
	Conditionals bool     // keep the headers with which the browser's cache asked for a 304
}

func (r *Replay) hasHAROptions() bool {
	return len(r.Hosts) > 0 || r.Deletes || r.Credentials || r.Conditionals
}

// parser fills in a File.
type parser struct {
	File
	path   string // as messages show it
	replay Replay
	read   files.Reader
	cache  map[string]string // the contents of the files that have been read, by the names that they were given
}

// copiedAsCode matches what a browser's "Copy as fetch" and "Copy as PowerShell" write.
var copiedAsCode = regexp.MustCompile(`(?i)^(await )?fetch\(|^\$session|^Invoke-(WebRequest|RestMethod)`)

// Parse reads the text of a targets file. read is used for the other files that it names.
// An error starts with the file and the line, and never quotes the line, which may hold a secret.
func Parse(path, text string, replay Replay, read files.Reader) (*File, error) {
	p := &parser{
		path:   shownPath(path),
		replay: replay,
		read:   read,
		cache:  map[string]string{},
	}
	p.TLS.variables = replay.Getenv
	if !strings.Contains(text, "\n") { // the lines may end in carriage returns alone
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	err := p.parse(text)
	if err == nil && len(p.Requests) == 0 {
		err = fmt.Errorf("%s holds no requests", p.path)
	}
	return &p.File, err
}

func (p *parser) parse(text string) error {
	line, first := firstContent(text)
	switch {
	case isHAR(text):
		return p.parseHAR(text)
	case p.replay.hasHAROptions():
		return fmt.Errorf("%s is not a HAR file, so --har-host and --har-keep do not apply", p.path)
	case strings.HasPrefix(first, "{") && !strings.HasPrefix(first, "{{"):
		return p.parseJSONLines(text)
	case first == "[" || strings.HasPrefix(first, "[{"):
		return p.errorAt(line, errors.New("this is a JSON array; write one JSON object on each line, with no array around them"))
	case startsWithCurl.MatchString(first):
		return p.parseCurl(text)
	case copiedAsCode.MatchString(first):
		return p.errorAt(line, errors.New(`this is fetch or PowerShell code; copy the request again with "Copy as cURL"`))
	case strings.Contains(first, "\x00"):
		return p.errorAt(line, errors.New("this is not text; save the file as UTF-8"))
	}
	return p.parseList(text)
}

func shownPath(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

func (p *parser) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", p.path, line, err)
}

// readFile returns the contents of a file that the targets name. It reads each file only once.
func (p *parser) readFile(name string) (string, error) {
	if text, known := p.cache[name]; known {
		return text, nil
	}
	if name == "-" {
		return "", errors.New("a body in a targets file cannot come from standard input; name a file")
	}
	path := p.findFile(name)
	data, err := p.read(path, MaxBody)
	p.cache[name] = string(data)
	p.Read = append(p.Read, path)
	return p.cache[name], err
}

// findFile looks for a file in the working folder, as vegeta and curl do, and otherwise beside the targets file.
func (p *parser) findFile(name string) string {
	if _, err := os.Stat(name); err != nil && filepath.IsLocal(name) {
		return filepath.Join(filepath.Dir(p.path), name)
	}
	return name
}
