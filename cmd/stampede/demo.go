package main

import (
	"io"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/report/term"
)

func newDemo() *cobra.Command {
	var list, printFile bool
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Watch retry policies meet an outage on the bundled server",
		Long: `Run a built-in comparison against the bundled server. Each demo is a scenario
file, and flags override it. Its description says when its lesson stops
applying.`,
		Example: `  stampede demo
  stampede demo --list
  stampede demo herd --print > herd.yaml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: config.DemoNames(),
	}
	cmd.Flags().BoolVar(&list, "list", false, "name the demos")
	cmd.Flags().BoolVar(&printFile, "print", false, "write the demo out as a scenario file, for stampede compare -f")
	flags := addLoadFlags(cmd, false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := append(args, config.DefaultDemo)[0]
		switch {
		case list:
			return listDemos(cmd.OutOrStdout())
		case printFile:
			text, err := config.DemoText(name)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		}
		in, err := config.Demo(name, flags.given)
		if err != nil {
			return err
		}
		return loadTest(cmd, in, config.Compare)
	}
	return cmd
}

func listDemos(out io.Writer) error {
	var p term.Page
	for _, name := range config.DemoNames() {
		in, err := config.Demo(name, nil)
		if err != nil {
			return err
		}
		p.Field(name, 15, in["name"][0].Text)
	}
	_, err := io.WriteString(out, p.String())
	return err
}
