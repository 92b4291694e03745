package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"stampede/internal/config"
	"stampede/internal/fault"
	"stampede/internal/faultserver"
	"stampede/internal/faultserver/admin"
	"stampede/internal/message"
	"stampede/internal/report/term"
	"stampede/internal/request"
)

type serveFlags struct {
	listen, admin, token string
	upstream, seed       string
	faults, lanes        []string
	connection           config.Input
}

func newServe() *cobra.Command {
	f := serveFlags{connection: config.Input{}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the fault server, alone or in front of a real service",
		Long:  "Run an HTTP server that fails in the ways that you choose, to test a client in\nany language.\n\n" + faultHelp(),
		Example: `  stampede serve --fault status:code=503,at=5s,for=3s,every=20s
  stampede serve --upstream localhost:3000 --fault delay:time=20ms,p99=200ms`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "serve requests on this `ADDR`")
	flags.StringVar(&f.admin, "admin", "127.0.0.1:8081", "serve the live page, the API and /metrics on this `ADDR`")
	flags.StringArrayVar(&f.faults, "fault", nil, "inject this `FAULT`; repeat it for several, which apply in the order given")
	flags.StringVar(&f.upstream, "upstream", "", "act as a proxy: forward the requests that the faults let through to this `URL`")
	flags.StringArrayVar(&f.lanes, "lane", nil, "give paths under /`NAME` their own copy of the faults, and their own chart")
	flags.StringVar(&f.token, "token", "",
		"the `TOKEN` needed to change faults (default: $STAMPEDE_TOKEN, or a new one if --admin is not on loopback)")
	flags.StringVar(&f.seed, "seed", "", "use seed `N`, to make random faults repeatable")
	addOptions(flags, f.connection, func(o config.Option) bool {
		return o.Group == config.GroupConnection && o.Name != "connections" && o.Name != "streams"
	})
	return cmd
}

func faultHelp() string {
	var p term.Page
	p.Line("Faults:")
	for _, kind := range fault.Kinds {
		p.Field("  "+kind.Example, 30, kind.Summary)
	}
	p.Line("")
	p.Text("Every fault also takes at= (when it starts), for= (how long it lasts), every= (how often it repeats) and "+
		"share= (the part of the requests that it affects). Times count from the server's first request.", term.Unstyled)
	return strings.TrimSpace(p.String())
}

func (f serveFlags) settings(cmd *cobra.Command) (settings faultserver.Config, err error) {
	settings.Lanes = f.lanes
	if settings.Seed, err = config.ParseSeed(cmp.Or(f.seed, strconv.FormatUint(config.NewSeed(), 10))); err != nil {
		return settings, fmt.Errorf("--seed: %w", err)
	}
	if settings.Faults, err = fault.ParseAll(f.faults); err != nil {
		return settings, fmt.Errorf("--fault %w", err)
	}
	if !cmd.Flags().Changed("upstream") {
		return settings, nil
	}
	settings.Upstream = new(faultserver.Upstream)
	if settings.Upstream.URL, err = request.ParseURL(f.upstream); err != nil {
		return settings, fmt.Errorf("--upstream: %w", err)
	}
	if settings.Upstream.URL.User != nil {
		return settings, errors.New("--upstream: leave the password out; clients send their own credentials through the proxy")
	}
	settings.Upstream.Transport, err = config.Connection(f.connection, os.Getenv)
	return settings, err
}

func serve(cmd *cobra.Command, f serveFlags) error {
	settings, err := f.settings(cmd)
	if err != nil {
		return err
	}
	server, err := faultserver.New(settings)
	if err != nil {
		return err
	}
	defer server.Close()
	listener, err := listen("--listen", f.listen)
	if err != nil {
		return err
	}
	server.Serve(listener)
	adminListener, err := listen("--admin", f.admin)
	if err != nil && !cmd.Flags().Changed("admin") { // a second server should not need a second flag
		adminListener, err = listen("--admin", "0")
	}
	if err != nil {
		return err
	}
	upstream := settings.Upstream
	if upstream != nil && (isListener(upstream.URL, listener) || isListener(upstream.URL, adminListener)) {
		return errors.New("--upstream: that is this server's own address; move one of them, as with --listen 9000")
	}
	token := cmp.Or(f.token, os.Getenv("STAMPEDE_TOKEN"))
	link := localURL(adminListener) + "/"
	if token == "" && !admin.IsLoopback(adminListener.Addr()) {
		token = rand.Text()
		link += "#token=" + token // one that the user chose is not repeated
	}
	admin.Serve(server, adminListener, token)

	where := "port " + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port) + " of every interface"
	if !listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		where = localURL(listener)
	}
	if upstream != nil {
		where += ", in front of " + request.MaskURL(upstream.URL)
	}
	cmd.Printf("Serving faults on %s (seed %d)\nWatch it live at %s\n", where, settings.Seed, link)
	// net/http allocates on every request, and with a heap this small the collector
	// would run hundreds of times a second. The ballast is never touched, so takes no memory.
	ballast := make([]byte, 16<<20)
	<-cmd.Context().Done()
	runtime.KeepAlive(ballast)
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

func localURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return (&url.URL{Scheme: "http", Host: address.String()}).String()
}

func isListener(u *url.URL, listener net.Listener) bool {
	own, origin := listener.Addr().(*net.TCPAddr), message.OriginOf(u)
	return origin.Port == strconv.Itoa(own.Port) && slices.Contains([]string{"localhost", own.IP.String(), "127.0.0.1"}, origin.Host)
}
