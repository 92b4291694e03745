// Stampede is a load tester whose clients retry, as real ones do.
//
// The go:debug setting accepts certificates with negative serial numbers, as curl does. Old devices have them.
//
//go:debug x509negativeserial=1
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stampede/internal/engine"
	"stampede/internal/report/term"
)

func main() {
	// A closed stdout must not kill the process before it has saved its results.
	signal.Ignore(syscall.SIGPIPE)

	// Each stream carries what it is able to show, so no other package has to look at the environment.
	stdout := term.Detect(os.Stdout, os.Environ())
	stderr := term.Detect(os.Stderr, os.Environ())
	os.Exit(execute(interruptible(), os.Args[1:], stdout, stderr))
}

// interruptible returns a context that is cancelled by the first Ctrl-C, SIGTERM
// or hang-up. A second Ctrl-C or SIGTERM makes the process exit at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it, and its user wants the test to go on
		signal.Notify(signals, syscall.SIGHUP)
	}
	go handleSignals(signals, cancel)
	return ctx
}

func handleSignals(signals <-chan os.Signal, cancel context.CancelCauseFunc) {
	// A wrapper such as timeout signals both the process and its group, so one signal can arrive twice.
	const duplicateWithin = 150 * time.Millisecond
	var first os.Signal
	var firstAt time.Time
	for received := range signals {
		cancel(errInterrupted)
		isDuplicate := received == first && time.Since(firstAt) <= duplicateWithin
		switch {
		case received == syscall.SIGHUP:
			// The shell and the kernel each send one when a terminal closes. Neither asks to exit without saving.
		case first == nil:
			first = received
			firstAt = time.Now()
		case !isDuplicate:
			os.Exit(exitInterrupted)
		}
	}
}

// execute runs the command that args name, and returns the exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := newRoot(args, stdout, stderr).ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	printError(stderr, err, args)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitUsage
}

// Cobra keeps these settings in global variables.
func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagUsage", flagUsage)
}

func newRoot(args []string, stdout, stderr io.Writer) *cobra.Command {
	// If the first argument is not a known command, the error should be about that, and not about the flags after it.
	startsWithCommand := len(args) > 0 && !strings.HasPrefix(args[0], "-")
	root := &cobra.Command{
		Use:   "stampede",
		Short: "A load tester whose clients retry, as real ones do",
		Example: `  stampede demo
  stampede run localhost:8080/health --rate 200 -d 30s --retry full`,
		Version:            version(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		Args:               explainUnknownCommand,
		RunE:               func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: startsWithCommand},
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(explainFlagError)
	groupFlagsInHelp(root)
	root.AddCommand( // in the order that the help lists them
		newDemo(),
		newRun(),
		newCompare(),
		newTune(),
		newReport(),
		newDiff(),
		newPolicies(),
		newAudit(),
		newServe(),
		newSchema(),
		newVersion(),
		newPod(),
	)
	addCompletions(root)
	return root
}

// host lets the engine use this process as its own.
var host = engine.Host{CollectGarbage: runtime.GC}
