package targets

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// input is a command's standard input.
type input struct {
	given bool
	text  string
	file  string // if this is not empty, the input is the file's contents
}

func textInput(text string) input { return input{given: true, text: text} }
func fileInput(name string) input { return input{given: true, file: name} }

// drain returns all of the input, and leaves it empty.
func (in *input) drain(read func(name string) (string, error)) (string, error) {
	if !in.given {
		return "", errors.New("the command has no standard input; name a file, or add a heredoc")
	}
	drained := *in
	*in = textInput("")
	if drained.file != "" {
		return read(drained.file)
	}
	return drained.text, nil
}

var leadingTabs = regexp.MustCompile(`(?m)^\t+`)

// redirect applies a redirection of standard input. It ignores the others, which only say where curl's output goes.
func (in *input) redirect(r *syntax.Redirect) error {
	if r.N != nil && r.N.Value != "0" {
		return nil
	}
	var text string
	var err error
	switch r.Op {
	case syntax.RdrIn:
		text, err = unquote(r.Word.Parts, backslashed)
		*in = fileInput(text)
	case syntax.WordHdoc:
		text, err = unquote(r.Word.Parts, backslashed)
		*in = textInput(text + "\n")
	case syntax.Hdoc, syntax.DashHdoc:
		text, err = heredoc(r)
		*in = textInput(text)
	}
	return err
}

func heredoc(r *syntax.Redirect) (string, error) {
	if r.Hdoc == nil {
		return "", nil
	}
	escaped := backslashedInHeredoc
	closingWord := r.Word.Lit()
	isQuoted := closingWord == "" || strings.Contains(closingWord, `\`)
	if isQuoted {
		escaped = nil
	}
	text, err := unquote(r.Hdoc.Parts, escaped)
	if r.Op == syntax.DashHdoc {
		text = leadingTabs.ReplaceAllString(text, "")
	}
	return text, err
}

var (
	echoOption = regexp.MustCompile(`^-[neE]+$`)
	// plainFormat matches a format of printf whose only verb is %s.
	plainFormat        = regexp.MustCompile(`^(?:[^%]|%[s%])*$`)
	errUnsupportedPipe = errors.New("stampede runs no programs, so only a plain echo, printf or cat can be piped into curl; " +
		"save the body to a file, and send it with --data-binary @FILE")
)

// output returns what a command would pipe into the next one.
func (c shellCommand) output() (input, error) {
	program, args := c.words[0], c.words[1:]
	switch {
	case program == "cat" && len(args) == 0:
		return c.stdin, nil
	case program == "cat" && len(args) == 1 && !strings.HasPrefix(args[0], "-"):
		return fileInput(args[0]), nil
	case program == "echo":
		return echoOutput(args)
	case program == "printf" && len(args) > 0 && plainFormat.MatchString(args[0]):
		text, used, err := expand.Format(nil, args[0], args[1:])
		if err == nil && used == len(args[1:]) {
			return textInput(text), nil
		}
	}
	return input{}, errUnsupportedPipe
}

func echoOutput(args []string) (input, error) {
	end := "\n"
	if len(args) > 0 && args[0] == "-n" {
		end = ""
		args = args[1:]
	}
	if len(args) > 0 && echoOption.MatchString(args[0]) {
		return input{}, errUnsupportedPipe
	}
	return textInput(strings.Join(args, " ") + end), nil
}
