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
var notForTune = append(config.OptionsIn(config.GroupMachines), "simulate", "log", "metrics", "once", "dry-run", "price", "settle")

func newTune() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [URL]",
		Short: "Find the retry policy to ship, and the load that is safe with it",
		Long: `Search retry policies in virtual time, with thresholds as the constraints and
--retry as the current policy. Each is also judged on an ordinary day, on a
shorter and a longer outage, and with the clients in step. Then find the highest
load from which the service recovers, and confirm the choice with real HTTP
against the bundled server.

If the current policy is a library's preset, or --library names one, tune
searches what that library can do, and prints the settings as code.

The faults describe the server and the outage. Given a URL, tune measures the
server itself, with a short ramp up to --ceiling.`,
		Example: `  stampede tune --rate 280 --timeout 1s --retry fixed:delay=0s,retries=1 \
      --fault stall:at=5s,for=10s \
      --fault capacity:workers=30,service=100ms,queue=unlimited
  stampede tune localhost:8080/items --ceiling 500 --rate 200 --retry got \
      --fault status:code=503,at=5s,for=3s --threshold 'success>=99%'`,
		Args: oneURL,
		RunE: func(cmd *cobra.Command, args []string) error { return tuneCommand(cmd, f, args) },
	}
	cmd.Flags().StringVar(&f.library, "library", "",
		"search only what the library `NAME` can do, or none (default: that of the current policy)")
	cmd.Flags().StringVar(&f.ceiling, "ceiling", "", "the most calls a second, `N`, to send to a URL while measuring it")
	cmd.Flags().StringVar(&f.seeds, "seeds", "5", "a policy must meet the constraints on `N` seeds")
	cmd.Flags().BoolVar(&f.noConfirm, "no-confirm", false, "skip the real runs against the bundled server")
	f.loadFlags = addLoadFlags(cmd, true, notForTune...)
	cmd.Flags().Lookup("out").Usage = "save the advice as .json or .html"
	return cmd
}

func (f tuneFlags) options(cmd *cobra.Command, s *config.Config) (o tune.Options, err error) {
	o.Confirm, o.Step = !f.noConfirm, func(step string) { _, _ = fmt.Fprintln(chatter(cmd, s), step) }
	if o.Seeds, err = spec.Int(1, 50)(f.seeds); err != nil {
		return o, fmt.Errorf("--seeds: %w", err)
	}
	if o.Library = library.Of(s.Policies[0]); cmd.Flags().Changed("library") {
		if o.Library, err = library.Named(f.library); err != nil {
			return o, fmt.Errorf("--library: %w", err)
		}
	}
	switch given := cmd.Flags().Changed("ceiling"); {
	case s.Bundled && given:
		return o, errors.New("--ceiling: this is for measuring a URL, and there is none")
	case s.Bundled:
		return o, nil
	case !given:
		return o, errors.New("tune measures a URL with a ramp; say how high it may go, as in --ceiling 200")
	}
	if o.Ceiling, err = spec.Rate(f.ceiling); err != nil {
		return o, fmt.Errorf("--ceiling: %w", err)
	}
	return o, nil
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
	advice, err := tune.Run(cmd.Context(), &s.Scenario, options)
	if _, unanswered := errors.AsType[tune.NoAnswerError](err); cmd.Context().Err() != nil {
		return exitWith(cmd, nil, nil)
	} else if unanswered {
		return exitWith(cmd, nil, err)
	} else if err != nil {
		return err
	}
	var unmet, doubtful error
	switch advice.Decision {
	case tune.Unmet:
		unmet = errors.New("no policy that was tried meets the constraints: " + advice.Binding[0].Text)
	case tune.Disputed:
		doubtful = errors.New("the advice is not confirmed: " + advice.Confirmation.Doubts[0])
	case tune.NoRecovery:
		doubtful = errors.New("even with the best policy, the service was not seen to recover at this load")
	case tune.Ship, tune.Keep, tune.Unconfirmed:
	}
	return exitWith(cmd, unmet, errors.Join(doubtful, outputs.save(advice), tune.WriteTerminal(cmd.OutOrStdout(), advice)))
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
