package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/spec"
	"stampede/internal/tune"
	"stampede/internal/tune/library"
)

type tuneFlags struct {
	*loadFlags
	library, ceiling, seeds string
	noConfirm               bool
}

// notForTune are the options that belong to a single run.
var notForTune = append(config.OptionsIn(config.GroupMachines),
	"simulate", "log", "metrics", "once", "dry-run", "price", "settle")

func newTune() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [URL]",
		Short: "Find the retry policy to ship, and the load that is safe with it",
		Long: `Find the best retry policy for your load, your server and an outage. Describe
the server and the outage with --fault, give your current policy with --retry,
and give the constraints that a policy must meet with --threshold.

tune simulates many policies. It also judges each good one on an ordinary day,
in a shorter and a longer outage, and with all the clients starting together.
It then finds the highest load from which the service recovers, and checks its
choice over real HTTP against the bundled server.

If your current policy is a library's preset, or --library names one, tune
searches only that library's settings, and prints them as code.

If you give a URL, tune first measures that server with a short ramp that goes
no higher than --ceiling, and then simulates it.`,
		Example: `  stampede tune --rate 280 --timeout 1s --retry fixed:delay=0s,retries=1 \
      --fault stall:at=5s,for=10s \
      --fault capacity:workers=30,service=100ms,queue=unlimited
  stampede tune localhost:8080/items --ceiling 500 --rate 200 --retry got \
      --fault status:code=503,at=5s,for=3s --threshold 'success>=99%'`,
		Args: oneURL,
		RunE: func(cmd *cobra.Command, args []string) error { return tuneCommand(cmd, f, args) },
	}
	cmd.Flags().StringVar(&f.library, "library", "",
		"search only the settings of the library `NAME`; none searches any policy (default: the current policy's library)")
	cmd.Flags().StringVar(&f.ceiling, "ceiling", "", "send at most `N` calls a second to a URL while measuring it")
	cmd.Flags().StringVar(&f.seeds, "seeds", "5", "a policy must meet the constraints on `N` different seeds")
	cmd.Flags().BoolVar(&f.noConfirm, "no-confirm", false, "skip the real runs against the bundled server")
	f.loadFlags = addLoadFlags(cmd, true, notForTune...)
	cmd.Flags().Lookup("out").Usage = outHelp("advice", tune.Formats)
	return cmd
}

// maxSeeds keeps a mistyped --seeds from starting a search that takes hours.
const maxSeeds = 50

func (f tuneFlags) options(cmd *cobra.Command, s *config.Config) (tune.Options, error) {
	seeds, err := spec.Int(1, maxSeeds)(f.seeds)
	if err != nil {
		return tune.Options{}, fmt.Errorf("--seeds: %w", err)
	}
	searched := library.Of(s.Policies[0])
	if cmd.Flags().Changed("library") {
		searched, err = library.Named(f.library)
		if err != nil {
			return tune.Options{}, fmt.Errorf("--library: %w", err)
		}
	}
	ceiling, err := f.readCeiling(cmd, s)
	if err != nil {
		return tune.Options{}, err
	}
	return tune.Options{
		Library: searched,
		Seeds:   seeds,
		Confirm: !f.noConfirm,
		Ceiling: ceiling,
		Step:    func(step string) { _, _ = fmt.Fprintln(chatter(cmd, s), step) },
	}, nil
}

// readCeiling returns zero if there is no URL to measure.
func (f tuneFlags) readCeiling(cmd *cobra.Command, s *config.Config) (float64, error) {
	given := cmd.Flags().Changed("ceiling")
	switch {
	case s.Bundled && given:
		return 0, errors.New("--ceiling is for measuring a URL, but no URL was given; give one, or remove --ceiling")
	case s.Bundled:
		return 0, nil
	case !given:
		return 0, errors.New("tune measures a URL by sending it a rising load; " +
			"give the most calls a second that it may send, as in --ceiling 200")
	}
	ceiling, err := spec.Rate(f.ceiling)
	if err != nil {
		return 0, fmt.Errorf("--ceiling: %w", err)
	}
	return ceiling, nil
}

func tuneCommand(cmd *cobra.Command, f tuneFlags, args []string) error {
	in, err := f.input(cmd, args)
	if err != nil {
		return err
	}
	s, err := config.Build(in.Without(notForTune...), config.Tune, os.Getenv)
	if err != nil {
		return err
	}
	options, err := f.options(cmd, s)
	if err != nil {
		return err
	}
	s.Command = append(s.Command, f.repeated(cmd)...)
	outputs, err := checkOutputs(tune.Formats, s.Out, s.Files)
	if err != nil {
		return err
	}
	options.Host = host
	advice, err := tune.Run(cmd.Context(), &s.Scenario, options)
	_, probeFailed := errors.AsType[tune.ProbeError](err)
	switch {
	case cmd.Context().Err() != nil:
		return exitWith(cmd, nil, nil)
	case probeFailed:
		return exitWith(cmd, nil, err)
	case err != nil:
		return err
	}
	unmet, doubtful := adviceProblems(advice)
	saveErr := outputs.save(advice)
	printErr := tune.WriteTerminal(cmd.OutOrStdout(), advice)
	return exitWith(cmd, unmet, errors.Join(doubtful, saveErr, printErr))
}

// adviceProblems returns an error if no policy met the constraints, or one if the advice cannot be relied on.
func adviceProblems(advice *tune.Advice) (unmet, doubtful error) {
	switch advice.Decision {
	case tune.Unmet:
		unmet = errors.New("the constraints were not met: " + advice.Binding[0].Text)
	case tune.Disputed:
		doubtful = errors.New("the advice is not confirmed: " + advice.Confirmation.Doubts[0])
	case tune.NoRecovery:
		doubtful = errors.New("even with the best policy, the service was not seen to recover at this load")
	case tune.Ship, tune.Keep, tune.Unconfirmed:
	}
	return unmet, doubtful
}

// repeated returns those of tune's own flags that were given, for the command that repeats it.
func (f tuneFlags) repeated(cmd *cobra.Command) (arguments []string) {
	for _, name := range []string{"library", "ceiling", "seeds"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			arguments = append(arguments, "--"+name, flag.Value.String())
		}
	}
	if f.noConfirm {
		arguments = append(arguments, "--no-confirm")
	}
	return arguments
}
