package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stampede/internal/config"
	"stampede/internal/report/term"
	"stampede/internal/spec"
)

// optionFlag passes a flag's text on unread, for package scenario to check.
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

// heyShorthands are the letters that users of hey reach for.
var heyShorthands = map[string]string{"method": "m", "duration": "z"}

// loadFlags is the flags of a load test.
type loadFlags struct {
	file  string
	given config.Input
}

func addLoadFlags(cmd *cobra.Command, withFile bool, except ...string) *loadFlags {
	f := &loadFlags{given: config.Input{}}
	flags := cmd.Flags()
	if withFile {
		flags.StringVarP(&f.file, "scenario", "f", "", "a YAML `FILE` whose keys are these flags; flags override it")
	}
	addOptions(flags, f.given, func(o config.Option) bool { return o.Group != config.GroupFile && !slices.Contains(except, o.Name) })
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
		if option.Value == "" {
			flag.NoOptDefVal = "true"
		}
		if letter, ok := heyShorthands[option.Name]; ok {
			flags.VarPF(flag.Value, letter, letter, "").Hidden = true
		}
	}
}

// input is the scenario file, if any, under the flags and the URL.
func (f *loadFlags) input(cmd *cobra.Command, args []string) (config.Input, error) {
	var base config.Input
	if cmd.Flags().Changed("scenario") {
		var err error
		if base, err = config.ReadFile(f.file); err != nil {
			return nil, err
		}
	}
	in := base.Override(f.given)
	if len(args) > 0 {
		if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() && filepath.Ext(args[0]) != "" {
			return nil, fmt.Errorf("%s is a file; give a scenario with -f, requests with --targets, or a URL with http://", args[0])
		}
		in[config.Target] = []config.Value{{Text: args[0], Place: "the target"}}
	}
	return in, nil
}

// oneURL does not repeat extra arguments: they are often half of an unquoted header.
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
		return fmt.Errorf("unknown flag -%s; long flags take two dashes, and %s --help lists them", unknown.GetSpecifiedName(), cmd.CommandPath())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	return spec.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
}

const groupKey = "group"

// flagUsage lists a command's flags under their groups, within the terminal's width.
func flagUsage(flags *pflag.FlagSet) string {
	flags.SortFlags = false
	var groups []string
	pages := map[string]*term.Page{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		group := strings.Join(flag.Annotations[groupKey], "")
		if !slices.Contains(groups, group) {
			groups, pages[group] = append(groups, group), new(term.Page)
		}
		value, help := pflag.UnquoteUsage(flag)
		short := "    "
		if flag.Shorthand != "" {
			short = "-" + flag.Shorthand + ", "
		}
		if !slices.Contains([]string{"", "false", "0", "[]"}, flag.DefValue) {
			help += " (default " + flag.DefValue + ")"
		}
		pages[group].Field("  "+short+"--"+flag.Name+" "+value, 28, help)
	})
	var text strings.Builder
	for _, group := range groups {
		text.WriteString(cmp.Or(group, "Flags") + ":\n" + pages[group].String() + "\n")
	}
	return text.String()
}

// groupFlagsInHelp swaps cobra's flat list of flags for flagUsage.
func groupFlagsInHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages", "{{flagUsage .Flags", 1))
}
