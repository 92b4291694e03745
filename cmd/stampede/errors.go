package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/human"
	"stampede/internal/secret"
	"stampede/internal/spec"
)

// printError writes why a command failed. Any error may quote an argument that
// was put in the wrong place, so the credentials among them are masked here, once.
func printError(stderr io.Writer, err error, args []string) {
	text := strings.TrimSpace(err.Error())
	if _, ran := errors.AsType[exitError](err); !ran {
		text = maskArguments(text, args)
	}
	for line := range strings.Lines("stampede: " + text) {
		_, _ = fmt.Fprintln(stderr, human.Plain(strings.TrimSuffix(line, "\n")))
	}
}

// userInfo is loose, since the error may well be about a password that a URL cannot hold as it is.
var userInfo = regexp.MustCompile(`^(?:--[\w-]+=)?(?:\w+:/+)?([^/:@ ]+:(.+)|[^/:@ ]{8,})@[\w.\[-]`)

func maskArguments(text string, args []string) string {
	var redactor secret.Redactor
	for _, arg := range args {
		if parts := userInfo.FindStringSubmatch(arg); parts != nil {
			// A long word may have been cut short, so the start of it is masked too.
			text = regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(parts[1][:min(len(parts[1]), 24)], ""))+`\S*\.\.\.`).ReplaceAllString(text, secret.Masked+"...")
			redactor.Add(parts[1], parts[2])
		}
		if name, value, isHeader := strings.Cut(arg, ":"); isHeader && !strings.ContainsAny(name, "/ ") && secret.IsCredential(name, value) {
			redactor.AddHeader(name, strings.TrimSpace(value))
		}
		redactor.AddFrom(arg)
	}
	return redactor.Text(text)
}

// explainUnknownCommand refuses a first argument that names no command.
func explainUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if strings.ContainsAny(args[0], ":/.") {
		return errors.New("a command comes first, as in: stampede run URL, or stampede run -f FILE")
	}
	var names []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	return spec.Unknown("command", args[0], names)
}
