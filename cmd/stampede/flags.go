package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stampede/internal/config"
	"stampede/internal/human"
	"stampede/internal/report"
	"stampede/internal/spec"
)

// optionFlag passes a flag's text on unread, for package config to parse.
type optionFlag struct {
	option config.Option
	into   config.Input
}

func (f optionFlag) String() string { return "" }
func (f optionFlag) Type() string   { return f.option.Value }

func (f optionFlag) Set(text string) error {
	name := f.option.Name
	if !f.option.Repeats {
		f.into[name] = nil
	}
	f.into[name] = append(f.into[name], config.Value{Text: text, Place: "--" + name})
	return nil
}

// heyShorthands are hidden one-letter flags, for people who are used to hey.
var heyShorthands = map[string]string{"method": "m", "duration": "z"}

// loadFlags is the flags of a load test.
type loadFlags struct {
	file  string       // the scenario file
	given config.Input // all the other flags that the user gave
}

// addLoadFlags gives cmd a flag for every option but those named in except, and -f if withFile is set.
func addLoadFlags(cmd *cobra.Command, withFile bool, except ...string) *loadFlags {
	f := &loadFlags{given: config.Input{}}
	flags := cmd.Flags()
	if withFile {
		flags.StringVarP(&f.file, "scenario", "f", "",
			"read the settings from a YAML `FILE` whose keys are the names of these flags; flags override the file")
	}
	addOptions(flags, f.given, func(o config.Option) bool {
		return o.Group != config.GroupFile && !slices.Contains(except, o.Name)
	})
	flags.Lookup("out").Usage = outHelp("result", report.ResultFormats)
	return f
}

// addOptions makes a flag of each option that wanted picks.
func addOptions(flags *pflag.FlagSet, into config.Input, wanted func(config.Option) bool) {
	for _, option := range config.Options {
		if !wanted(option) {
			continue
		}
		flag := flags.VarPF(optionFlag{option, into}, option.Name, option.Short, option.Help)
		flag.Annotations = map[string][]string{groupKey: {option.Group}}
		if option.IsSwitch() {
			flag.NoOptDefVal = "true"
		}
		if letter, ok := heyShorthands[option.Name]; ok {
			alias := flags.VarPF(flag.Value, letter, letter, "")
			alias.Hidden = true
		}
	}
}

// input returns the settings of the scenario file, if there is one, overridden by the flags and the URL.
func (f *loadFlags) input(cmd *cobra.Command, args []string) (config.Input, error) {
	var base config.Input
	if cmd.Flags().Changed("scenario") {
		var err error
		base, err = config.ReadFile(f.file)
		if err != nil {
			return nil, err
		}
	}
	in := base.Override(f.given)
	if len(args) > 0 {
		if namesFile(args[0]) {
			return nil, fmt.Errorf("%s is a file; give a scenario with -f, requests with --targets, or a URL with http://",
				args[0])
		}
		in[config.Target] = []config.Value{{Text: args[0], Place: "the target"}}
	}
	return in, nil
}

// namesFile reports whether an argument is a file. It needs an extension, so that a file named localhost cannot hide the host.
func namesFile(arg string) bool {
	info, err := os.Stat(arg)
	return err == nil && info.Mode().IsRegular() && filepath.Ext(arg) != ""
}

// oneURL refuses extra arguments. It does not quote them: they are often half of an unquoted header, and so may be secret.
func oneURL(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("expected one URL and got %d arguments; quote any value that holds spaces", len(args))
	}
	return nil
}

func explainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("unknown flag -%s; long flags take two dashes, and %s --help lists them",
			unknown.GetSpecifiedName(), cmd.CommandPath())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	return spec.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
}

// needs replaces the error of one of cobra's counts of arguments with one that says what to give.
func needs(count cobra.PositionalArgs, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) != nil {
			return fmt.Errorf("%s takes %s, and got %s", cmd.Name(), what, human.Plural(len(args), "argument"))
		}
		return nil
	}
}
