package main

import (
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/faultserver"
	"stampede/internal/faultserver/fault"
	"stampede/internal/scenario"
	"stampede/internal/term"
)

type serveFlags struct {
	listen, seed string
	faults       []string
}

func newServe() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the fault server by itself",
		Long:  "Serve HTTP that goes wrong on request, for a client in any language.\n\n" + faultHelp(),
		Example: `  stampede serve --fault status:code=503,at=5s,for=3s,every=20s
  stampede serve --fault limit:rate=100 --fault delay:time=20ms,p99=200ms`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd, f) },
	}
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `ADDR` to serve on")
	cmd.Flags().StringArrayVar(&f.faults, "fault", nil, "a `FAULT`; requests meet several in the order given")
	cmd.Flags().StringVar(&f.seed, "seed", "", "fix every random draw with `N`")
	return cmd
}

func faultHelp() string {
	var p term.Page
	p.Line("Faults:")
	for _, kind := range fault.Kinds {
		if len(kind.Example) > 26 {
			p.Line("  " + kind.Example)
			kind.Example = ""
		}
		p.Field("  "+kind.Example, 30, kind.Summary)
	}
	p.Line("")
	p.Text("Any fault takes at=, for=, every= and share=. Its clock starts at the server's first request.", term.Unstyled)
	return strings.TrimSpace(p.String())
}

func (f serveFlags) config() (config faultserver.Config, err error) {
	if config.Seed = scenario.NewSeed(); f.seed != "" {
		if config.Seed, err = scenario.ParseSeed(f.seed); err != nil {
			return config, fmt.Errorf("--seed: %w", err)
		}
	}
	for _, text := range f.faults {
		parsed, err := fault.Parse(text)
		if err != nil {
			return config, fmt.Errorf("--fault %s: %w", text, err)
		}
		config.Faults = append(config.Faults, parsed)
	}
	return config, nil
}

func serve(cmd *cobra.Command, f serveFlags) error {
	config, err := f.config()
	if err != nil {
		return err
	}
	server, err := faultserver.New(config)
	if err != nil {
		return err
	}
	defer server.Close()
	listener, err := listen("--listen", f.listen)
	if err != nil {
		return err
	}
	server.Serve(listener)
	cmd.Printf("serving on http://%s with seed %d\n", listener.Addr(), config.Seed)
	<-cmd.Context().Done()
	return nil
}

// listen takes a bare port to mean loopback.
func listen(flag, address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	listener, err := faultserver.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a free address, such as 127.0.0.1:9000", flag, err)
	}
	return listener, nil
}
