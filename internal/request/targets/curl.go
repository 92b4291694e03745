package targets

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// startsWithCurl matches the first line of a file of curl commands, which may pipe a body into one.
var startsWithCurl = regexp.MustCompile(`(?i)^(\$ +)?(curl(\.exe)?(\s|$)|(?-i:echo|printf|cat)\s)`)

func isCurl(program string) bool {
	return strings.EqualFold(program, "curl") || strings.EqualFold(program, "curl.exe")
}

// curlFile is what the commands of one file share.
type curlFile struct {
	*parser
	globs globBudget
	// converted caches the files that data options have read and converted, so that commands share one copy of each.
	converted map[convertedFile]string
}

func (p *parser) parseCurl(text string) error {
	f := &curlFile{parser: p, converted: map[convertedFile]string{}}
	return p.eachCommand(text, f.addCommand)
}

// addCommand adds the requests of one shell command. Each --next in it starts another set of options.
func (f *curlFile) addCommand(shell shellCommand) error {
	switch program := shell.words[0]; {
	case strings.HasPrefix(program, "-"):
		return errors.New(`expected a curl command; is a \ missing from the end of the line above?`)
	case !isCurl(program):
		return errors.New("expected a curl command; stampede runs no other program")
	}
	words := shell.words[1:]
	for {
		c := curlCommand{curlFile: f, line: shell.line, stdin: &shell.stdin, words: words}
		if err := c.readOptions(); err != nil {
			return err
		}
		if err := c.addRequests(); err != nil {
			return err
		}
		if len(c.words) == 0 {
			return nil
		}
		words = c.words
	}
}

// readOptions reads the command's words, up to their end or to --next.
func (c *curlCommand) readOptions() error {
	for len(c.words) > 0 && !c.sawNext {
		word := c.takeWord()
		var err error
		switch {
		case word == "--":
			c.urls = append(c.urls, c.words...)
			c.words = nil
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

// readLong reads a long option, given as NAME or NAME=VALUE without its dashes.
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

// readShort reads short options without their dash, such as sSL or XPOST.
func (c *curlCommand) readShort(letters string) error {
	for i, letter := range letters {
		option, known := curlShort[letter]
		if !known {
			return fmt.Errorf("%q is not an option of curl; check its spelling, or remove it", "-"+string(letter))
		}
		if option.takesValue {
			value := letters[i+1:]
			return c.use(option, value, value != "")
		}
		if err := c.use(option, "", false); err != nil {
			return err
		}
	}
	return nil
}

// use handles one option. If the option takes a value and hasValue is false, its value is the next word.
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
	switch option.treatment {
	case applied:
		return c.apply(option, value)
	case rerouting:
		c.rerouting = option
	case noted:
		c.note(option.ignoredMessage())
	case cautioned:
		c.caution(option.ignoredMessage())
	}
	return nil
}

func (c *curlCommand) apply(option curlOption, value string) error {
	if !option.takesValue {
		c.setSwitch(option.name, true)
		return nil
	}
	if err := c.setValue(option.name, value); err != nil {
		return fmt.Errorf("curl's --%s: %w", option.name, err)
	}
	return nil
}
