// Stampede is a load tester whose clients retry, as real ones do.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stampede/internal/human"
)

func main() {
	// A closed stdout must not kill the process before it has saved its results.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(execute(interruptible(), os.Args[1:], os.Stdout, os.Stderr))
}

// interruptible returns a context that the first Ctrl-C ends. The second exits at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first, at := <-signals, time.Now()
		cancel(errInterrupted)
		for next := range signals {
			// A wrapper such as timeout signals both the process and its group.
			if next != first || time.Since(at) > 150*time.Millisecond {
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot(stdout, stderr)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.Lines("stampede: " + strings.TrimSpace(err.Error())) {
		_, _ = fmt.Fprintln(stderr, human.Plain(strings.TrimSuffix(line, "\n")))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitUsage
}

// These settings of cobra's are global.
func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagUsage", flagUsage)
}

func newRoot(stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "stampede",
		Short: "A load tester whose clients retry, as real ones do",
		Example: `  stampede demo
  stampede run localhost:8080/health --rate 200 -d 30s --retry full`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(explainFlagError)
	groupFlagsInHelp(root)
	root.AddCommand(newDemo(), newRun(), newCompare(), newTune(), newReport(), newDiff(), newPolicies(), newAudit(), newServe(), newSchema(), newVersion(), newPod())
	addCompletions(root)
	return root
}
