// Package servertest starts a fault server and its admin page on loopback, for tests.
package servertest

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"stampede/internal/fault"
	"stampede/internal/faultserver"
	"stampede/internal/faultserver/admin"
	"stampede/internal/testkit"
)

// Fixture is a running server, and a client of it.
type Fixture struct {
	*faultserver.Server
	URL, AdminURL string
	Client        *http.Client
	t             *testing.T
}

// Start returns a server with the given faults, which is closed when the test ends.
func Start(t *testing.T, config faultserver.Config, faults ...string) *Fixture {
	t.Helper()
	var err error
	config.Faults, err = fault.ParseAll(faults)
	testkit.NoError(t, err)
	server, err := faultserver.New(config)
	testkit.NoError(t, err)
	listener, adminListener := testkit.Listen(t), testkit.Listen(t)
	server.Serve(listener)
	admin.Serve(server, adminListener, "")
	t.Cleanup(server.Close)
	return &Fixture{
		Server:   server,
		URL:      "http://" + listener.Addr().String(),
		AdminURL: "http://" + adminListener.Addr().String(),
		// A new connection for each request keeps net/http from resending any.
		Client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
		t:      t,
	}
}

// Response is what came of a request.
type Response struct {
	Status int
	Header http.Header
	Body   string
	Err    error
}

// Do sends a request with headers given as name, value, name, value.
func (f *Fixture) Do(ctx context.Context, method, url, body string, header ...string) Response {
	f.t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	testkit.NoError(f.t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
		if pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := f.Client.Do(request)
	if err != nil {
		return Response{Err: err}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(data), err}
}

// Get is Do with that method.
func (f *Fixture) Get(url string, header ...string) Response {
	return f.Do(f.t.Context(), http.MethodGet, url, "", header...)
}

// Post is Do with that method.
func (f *Fixture) Post(url, body string, header ...string) Response {
	return f.Do(f.t.Context(), http.MethodPost, url, body, header...)
}
