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

// userInfo matches the user and password of a URL. It is looser than a URL parser, since the
// error may well be about a password with characters that a URL cannot hold unescaped.
var userInfo = regexp.MustCompile(`^(?:--[\w-]+=)?(?:\w+:/+)?([^/:@ ]+:(.+)|[^/:@ ]{8,})@[\w.\[-]`)

func maskArguments(text string, args []string) string {
	var redactor secret.Redactor
	for _, arg := range args {
		if parts := userInfo.FindStringSubmatch(arg); parts != nil {
			credentials, password := parts[1], parts[2]
			text = maskTruncated(text, credentials)
			redactor.Add(credentials, password)
		}
		name, value, hasColon := strings.Cut(arg, ":")
		isHeader := hasColon && !strings.ContainsAny(name, "/ ")
		if isHeader && secret.IsCredential(name, value) {
			redactor.AddHeader(name, strings.TrimSpace(value))
		}
		redactor.AddFrom(arg)
	}
	return redactor.Text(text)
}

// maskTruncated masks credentials that an error has cut short with "...", which a search for all of them would miss.
func maskTruncated(text, credentials string) string {
	const startLength = 24
	start := strings.ToValidUTF8(credentials[:min(len(credentials), startLength)], "")
	truncated := regexp.MustCompile(regexp.QuoteMeta(start) + `\S*\.\.\.`)
	return truncated.ReplaceAllString(text, secret.Masked+"...")
}

// explainUnknownCommand refuses a first argument that names no command.
func explainUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if strings.ContainsAny(args[0], ":/.") {
		return errors.New("the command is missing; write stampede run URL, or stampede run -f FILE")
	}
	var names []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	return spec.Unknown("command", args[0], names)
}
