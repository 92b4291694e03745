package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
)

func newRun() *cobra.Command {
	return loadCommand(config.Run, &cobra.Command{
		Use:   "run [URL]",
		Short: "Run one load test",
		Long: `Run one load test, at URL or, with --fault and no URL, at the bundled server.
It makes no retries without --retry.`,
		Example: `  stampede run localhost:8080/health --rate 200 -d 30s
  stampede run localhost:8080/orders --body @order.json --idempotency-key \
      --retry full:retries=3 -o result.json
  stampede run --herd 500 --retry fixed --fault status:code=503,for=2s`,
	})
}

// loadCommand gives cmd the flags and the action of a load test.
func loadCommand(mode config.Mode, cmd *cobra.Command) *cobra.Command {
	flags := addLoadFlags(cmd, true)
	cmd.Args = oneURL
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := flags.input(cmd, args)
		if err != nil {
			return err
		}
		return loadTest(cmd, in, mode)
	}
	return cmd
}
