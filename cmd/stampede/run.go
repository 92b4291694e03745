package main

import (
	"github.com/spf13/cobra"

	"stampede/internal/config"
)

func newRun() *cobra.Command {
	cmd := loadCommand(config.Run, &cobra.Command{
		Use:   "run [URL]",
		Short: "Run one load test",
		Long: `Send load to a URL, and report how many calls succeeded and how long they took.
By default that is 50 calls a second for 10 seconds, with no retries.

A call is one request that a client wants done. It takes one attempt, or several
if --retry lets it try again after a failure.

With --fault and no URL, the load goes to a server that is bundled with stampede
and fails as the fault says. With both, a local proxy injects the fault in front
of the URL.`,
		Example: `  # Send 200 calls a second for 30 seconds
  stampede run localhost:8080/health --rate 200 -d 30s

  # POST a file, retry up to 3 times, and save the result
  stampede run localhost:8080/orders --body @order.json --idempotency-key \
      --retry full:retries=3 -o result.json

  # Watch 500 clients retry through a 2-second outage of the bundled server
  stampede run --herd 500 --retry fixed --fault status:code=503,for=2s

  # Check what a scenario file would send, without sending it
  stampede run -f orders.yaml --dry-run`,
	})
	listFirst(cmd, "rate", "duration", "concurrency", "method", "header", "body", "retry", "fault", "threshold", "out")
	return cmd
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
