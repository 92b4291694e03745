package targets

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stampede/internal/message"
)

// startsWithCurl matches the first line of a file of curl commands, which may pipe a body into one.
var startsWithCurl = regexp.MustCompile(`(?i)^(\$ +)?(curl(\.exe)?(\s|$)|(?-i:echo|printf|cat)\s)`)

func isCurl(program string) bool {
	return strings.EqualFold(program, "curl") || strings.EqualFold(program, "curl.exe")
}

// curlFile is what the commands of one file share.
type curlFile struct {
	*parser
	reroutes func(message.Origin) bool // may be nil
	globs    globBudget
	// converted holds the files that data options have read, so that commands share one copy of each.
	converted map[convertedFile]string
}

func (p *parser) parseCurl(text string, reroutes func(message.Origin) bool) error {
	f := &curlFile{parser: p, reroutes: reroutes, converted: map[convertedFile]string{}}
	return p.eachCommand(text, f.add)
}

// add reads one command, in which each --next starts another set of options.
func (f *curlFile) add(shell command) error {
	switch program := shell.words[0]; {
	case strings.HasPrefix(program, "-"):
		return errors.New(`expected a curl command; is a \ missing from the line above?`)
	case !isCurl(program):
		return errors.New("expected a curl command; stampede runs no other program")
	}
	for words := shell.words[1:]; ; {
		c := curlCommand{curlFile: f, line: shell.line, stdin: &shell.stdin, words: words}
		if err := c.readOptions(); err != nil {
			return err
		}
		if err := c.addRequests(); err != nil {
			return err
		}
		if words = c.words; len(words) == 0 {
			return nil
		}
	}
}

// readOptions takes words up to the end or to --next.
func (c *curlCommand) readOptions() error {
	for len(c.words) > 0 && !c.ended {
		var err error
		switch word := c.takeWord(); {
		case word == "--":
			c.urls, c.words = append(c.urls, c.words...), nil
		case strings.HasPrefix(word, "--"):
			err = c.readLong(word[2:])
		case len(word) > 1 && word[0] == '-':
			err = c.readShort(word[1:])
		default:
			c.urls = append(c.urls, word)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *curlCommand) takeWord() string {
	word := c.words[0]
	c.words = c.words[1:]
	return word
}

// readLong reads NAME or NAME=VALUE.
func (c *curlCommand) readLong(text string) error {
	name, value, hasValue := strings.Cut(text, "=")
	option, negated, err := findCurlOption(name)
	switch {
	case err != nil:
		return err
	case negated:
		c.setSwitch(option.name, false)
		return nil
	case hasValue && !option.takesValue && option.treatment != refused:
		return fmt.Errorf("curl's --%s takes no value", name)
	}
	return c.use(option, value, hasValue)
}

// readShort reads letters such as sSL or XPOST.
func (c *curlCommand) readShort(letters string) error {
	for i, letter := range letters {
		option, known := curlShort[letter]
		if !known {
			return fmt.Errorf("%q is not an option of curl; check its spelling, or remove it", "-"+string(letter))
		}
		if rest := letters[i+1:]; option.takesValue {
			return c.use(option, rest, rest != "")
		}
		if err := c.use(option, "", false); err != nil {
			return err
		}
	}
	return nil
}

// use gives an option its treatment. Its value is the next word, unless it has one already.
func (c *curlCommand) use(option curlOption, value string, hasValue bool) error {
	if option.treatment == refused {
		return fmt.Errorf("curl's --%s is not supported: %s", option.name, option.advice)
	}
	if option.takesValue && !hasValue {
		if len(c.words) == 0 {
			return fmt.Errorf("curl's --%s has no value", option.name)
		}
		value = c.takeWord()
	}
	switch {
	case option.treatment == rerouting:
		c.rerouting = option
	case option.treatment == noted:
		c.Notes = appendOnce(c.Notes, option.notTaken())
	case option.treatment == cautioned:
		c.Cautions = appendOnce(c.Cautions, option.notTaken())
	case option.treatment == ignored:
	case !option.takesValue:
		c.setSwitch(option.name, true)
	default:
		if err := c.set(option.name, value); err != nil {
			return fmt.Errorf("curl's --%s: %w", option.name, err)
		}
	}
	return nil
}

func (o curlOption) notTaken() string {
	return "curl's --" + o.name + " is not taken from the file; " + o.advice
}

func appendOnce(sentences []string, sentence string) []string {
	if slices.Contains(sentences, sentence) {
		return sentences
	}
	return append(sentences, sentence)
}
