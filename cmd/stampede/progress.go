package main

import (
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/report"
	"stampede/internal/result"
)

// chatter is where the plan and the progress go.
func chatter(cmd *cobra.Command, s *config.Config) io.Writer {
	if s.Quiet {
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

func serveMetrics(s *config.Config, progress func() []result.Progress) (stop func(), err error) {
	if s.Metrics == "" {
		return func() {}, nil
	}
	listener, err := listen("--metrics", s.Metrics)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: report.Metrics(progress), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // returns when closed
	return func() { _ = server.Close() }, nil
}

func showProgress(cmd *cobra.Command, s *config.Config, progress func() []result.Progress) (stop func()) {
	if s.Quiet || s.Once {
		return func() {}
	}
	view, tick := report.NewProgress(cmd.ErrOrStderr(), s.Load), time.NewTicker(250*time.Millisecond)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer view.Close()
		for began := time.Now(); ; {
			select {
			case <-tick.C:
				runs := progress()
				if view.Update(time.Since(began), runs); len(runs) == 0 { // it has yet to start
					began = time.Now()
				}
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		tick.Stop()
		close(stopping)
		select {
		case <-stopped:
		case <-time.After(time.Second): // a stuck terminal must not keep the result from being saved
		}
	}
}
