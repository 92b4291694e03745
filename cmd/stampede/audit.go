package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/audit"
	"stampede/internal/result"
	"stampede/internal/spec"
	"stampede/internal/threshold"
)

type auditFlags struct {
	out, thresholds []string
	limit           string
	quiet           bool
}

func newAudit() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit [flags] -- COMMAND...",
		Short: "Run your own client against failures, and report how it retries",
		Long: `Run a program about sixty times against an endpoint that fails in different
ways, and report how it retries.

The program should make one call and exit. It gets the endpoint's URL in
$STAMPEDE_URL, and in place of {url} in its arguments. If it takes its method
from $STAMPEDE_METHOD or {method}, audit tries both GET and POST.

The exit code is 1 if a threshold fails, and 3 if the runs could not settle one.`,
		Example: `  stampede audit -- curl --retry 2 -X {method} {url}
  stampede audit --threshold jitter=true --threshold 'attempts<=4' -- node call.js`,
		RunE: func(cmd *cobra.Command, args []string) error { return auditCommand(cmd, f, args) },
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringArrayVar(&f.thresholds, "threshold", nil,
		"exit 1 unless this `EXPR` holds; it can test attempts, wait, sync, jitter, retry-after or unsafe")
	flags.StringVar(&f.limit, "limit", audit.DefaultLimit.String(),
		"stop each run of the program this `TIME` after its first request")
	flags.StringArrayVarP(&f.out, "out", "o", nil, outHelp("findings", audit.Formats))
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress")
	return cmd
}

func auditCommand(cmd *cobra.Command, f auditFlags, command []string) error {
	if len(command) == 0 {
		return errors.New("name the program to audit, as in: stampede audit -- curl --retry 2 {url}")
	}
	if text, found := thresholdIn(command); found {
		return fmt.Errorf("--threshold %q comes after the command, so it would go to the program; put it before the --", text)
	}
	limit, err := spec.PositiveDuration(f.limit)
	if err != nil {
		return fmt.Errorf("--limit: %w", err)
	}
	thresholds := make([]threshold.Limit, len(f.thresholds))
	for i, text := range f.thresholds {
		thresholds[i], err = audit.ParseThreshold(text)
		if err != nil {
			return fmt.Errorf("--threshold: %w", err)
		}
	}
	outputs, err := checkOutputs(audit.Formats, f.out, filesNamedIn(command))
	if err != nil {
		return err
	}
	found, err := audit.Run(cmd.Context(), audit.Options{
		Command: command,
		Env:     os.Environ(),
		NoProxy: cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")),
		Limit:   limit,
		Progress: func(line string) {
			if !f.quiet {
				cmd.PrintErrln(line)
			}
		},
	})
	if cmd.Context().Err() != nil {
		return exitWith(cmd, nil, nil)
	}
	if _, unreadable := errors.AsType[audit.UnreadableError](err); unreadable {
		return exitWith(cmd, nil, err)
	}
	if err != nil {
		return err
	}
	found.Judge(thresholds)
	outputErr := errors.Join(outputs.save(found), audit.WriteTerminal(cmd.OutOrStdout(), found))
	failed := withStanding(result.Failed, found.Thresholds, "")
	inconclusive := withStanding(result.Unknown, found.Thresholds, "")
	return exitWith(cmd, failed, errors.Join(inconclusive, outputErr))
}

// thresholdIn finds one of audit's own thresholds among a program's arguments.
func thresholdIn(command []string) (text string, found bool) {
	for i, argument := range command {
		text, isThreshold := strings.CutPrefix(argument, "--threshold=")
		if !isThreshold {
			isThreshold = i > 0 && command[i-1] == "--threshold"
		}
		if _, err := audit.ParseThreshold(text); isThreshold && err == nil {
			return text, true
		}
	}
	return "", false
}

// filesNamedIn returns what may be files in a program's arguments, as in call.js, --config=c.json or @body.json.
func filesNamedIn(command []string) []string {
	isSeparator := func(r rune) bool { return strings.ContainsRune("=@<'\" ", r) }
	names := slices.Clone(command)
	for _, argument := range command {
		names = append(names, strings.FieldsFunc(argument, isSeparator)...)
	}
	return names
}
