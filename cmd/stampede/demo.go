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
		Long: `Compare retry policies in a built-in scenario. The load goes to a server that is
bundled with stampede, so there is nothing to set up. With no NAME, it runs the
` + config.DefaultDemo + ` demo.

Each demo starts by explaining what it shows, and suggests a flag that changes
the outcome. Flags override the demo's own settings.`,
		Example: `  # Run the default demo, then see which others there are
  stampede demo
  stampede demo --list

  # Run one in virtual time, without waiting for it
  stampede demo metastable --simulate

  # Save one as a starting point for your own scenario
  stampede demo herd --print > herd.yaml`,
		Args:      needs(cobra.MaximumNArgs(1), "the name of one demo"),
		ValidArgs: config.DemoNames(),
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the demos")
	cmd.Flags().BoolVar(&printFile, "print", false, "print the demo's scenario file, to edit and run with 'stampede compare -f'")
	flags := addLoadFlags(cmd, false)
	listFirst(cmd, "list", "print", "simulate", "retry", "fault", "herd", "rate", "duration", "seed", "out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := config.DefaultDemo
		if len(args) > 0 {
			name = args[0]
		}
		switch {
		case list:
			return listDemos(cmd.OutOrStdout())
		case printFile:
			return printDemo(cmd.OutOrStdout(), name)
		}
		in, err := config.Demo(name, flags.given)
		if err != nil {
			return err
		}
		return loadTest(cmd, in, config.Compare)
	}
	return cmd
}

func printDemo(out io.Writer, name string) error {
	text, err := config.DemoText(name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, text)
	return err
}

func listDemos(out io.Writer) error {
	const nameWidth = 15
	var page term.Page
	for _, name := range config.DemoNames() {
		in, err := config.Demo(name, nil)
		if err != nil {
			return err
		}
		page.Field(name, nameWidth, in["name"][0].Text)
	}
	_, err := io.WriteString(out, page.String())
	return err
}
