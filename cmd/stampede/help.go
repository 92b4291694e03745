package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stampede/internal/report/term"
)

// Annotations of a flag, which say where help lists it.
const (
	groupKey  = "group"  // the heading that it goes under
	commonKey = "common" // the names of all the command's common flags, in order, if it is one of them
)

// flagHelpColumn is where the description of a flag starts.
const flagHelpColumn = 28

// groupFlagsInHelp swaps cobra's flat list of flags for flagUsage.
func groupFlagsInHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages", "{{flagUsage .Flags", 1))
}

// listFirst makes a command's help start with the flags that most of its users need, in the given order.
func listFirst(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.Flags().SetAnnotation(name, commonKey, names))
	}
}

// flagGroup is one heading of a command's help, and the flags under it.
type flagGroup struct {
	heading string
	flags   []*pflag.Flag
}

// flagUsage lists a command's flags under their headings, within the terminal's width.
func flagUsage(flags *pflag.FlagSet) string {
	var page term.Page
	for _, group := range groupFlags(flags) {
		page.Line(group.heading + ":")
		for _, flag := range group.flags {
			addFlagHelp(&page, flag)
		}
		page.Line("")
	}
	return page.String()
}

// groupFlags puts the common flags first. The flags that have no group come last then, and otherwise first.
func groupFlags(flags *pflag.FlagSet) []flagGroup {
	var common, ungrouped []*pflag.Flag
	var groups []flagGroup
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		switch heading := flag.Annotations[groupKey]; {
		case flag.Hidden:
		case flag.Annotations[commonKey] != nil:
			common = append(common, flag)
		case heading == nil:
			ungrouped = append(ungrouped, flag)
		default:
			groups = addToGroup(groups, heading[0], flag)
		}
	})
	if common == nil {
		return slices.Insert(groups, 0, flagGroup{"Flags", ungrouped})
	}
	order := common[0].Annotations[commonKey]
	slices.SortFunc(common, func(a, b *pflag.Flag) int {
		return cmp.Compare(slices.Index(order, a.Name), slices.Index(order, b.Name))
	})
	return slices.Concat([]flagGroup{{"Common flags", common}}, groups, []flagGroup{{"Other flags", ungrouped}})
}

func addToGroup(groups []flagGroup, heading string, flag *pflag.Flag) []flagGroup {
	at := slices.IndexFunc(groups, func(group flagGroup) bool { return group.heading == heading })
	if at < 0 {
		return append(groups, flagGroup{heading, []*pflag.Flag{flag}})
	}
	groups[at].flags = append(groups[at].flags, flag)
	return groups
}

func addFlagHelp(page *term.Page, flag *pflag.Flag) {
	value, help := pflag.UnquoteUsage(flag)
	short := "    "
	if flag.Shorthand != "" {
		short = "-" + flag.Shorthand + ", "
	}
	isZero := slices.Contains([]string{"", "false", "0", "[]"}, flag.DefValue)
	if !isZero {
		help += " (default " + flag.DefValue + ")"
	}
	page.Field("  "+short+"--"+flag.Name+" "+value, flagHelpColumn, help)
}
