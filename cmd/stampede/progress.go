package main

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/report"
	"stampede/internal/result"
	"stampede/internal/schedule"
)

// chatter returns where to write the plan and the progress: stderr, or nowhere under --quiet.
func chatter(cmd *cobra.Command, s *config.Config) io.Writer {
	if s.Quiet {
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

// serveMetrics serves the test's progress to Prometheus until stop is called, if --metrics asks for that.
func serveMetrics(cmd *cobra.Command, s *config.Config, progress func() []result.Progress) (stop func(), err error) {
	if s.Metrics == "" {
		return func() {}, nil
	}
	listener, err := listen("--metrics", s.Metrics)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintf(chatter(cmd, s), "Serving metrics at %s/metrics\n", localURL(listener))
	server := &http.Server{Handler: report.Metrics(progress), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it returns when the server is closed
	return func() { _ = server.Close() }, nil
}

// showProgress shows how the test is going on stderr, until stop is called.
func showProgress(cmd *cobra.Command, s *config.Config, progress func() []result.Progress) (stop func()) {
	if s.Quiet || s.Once {
		return func() {}
	}
	return keepUpdated(report.NewProgress(cmd.ErrOrStderr(), expectedLoad(s.Load)), progress)
}

func expectedLoad(load schedule.Load) report.ExpectedLoad {
	expected := report.ExpectedLoad{ClosedLoop: load.Closed()}
	if calls, known := load.Expected(); known {
		expected.Calls = calls
	}
	if load.Timed() {
		expected.Duration = load.Duration
	}
	return expected
}

// keepUpdated updates view four times a second. Calling stop closes the view.
func keepUpdated(view report.Progress, progress func() []result.Progress) (stop func()) {
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer view.Close()
		updateUntil(stopping, view, progress)
	}()
	return func() {
		close(stopping)
		select {
		case <-stopped:
		case <-time.After(time.Second): // a stuck terminal must not keep the result from being saved
		}
	}
}

func updateUntil(stopping <-chan struct{}, view report.Progress, progress func() []result.Progress) {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	started := time.Now()
	for {
		select {
		case <-ticker.C:
			runs := progress()
			if len(runs) == 0 { // the test is still waiting to start, as it does for --start-at
				started = time.Now()
			}
			view.Update(time.Since(started), runs)
		case <-stopping:
			return
		}
	}
}
