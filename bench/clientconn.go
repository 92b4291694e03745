package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// viaClientConn measures the standard library's HTTP/2 client. stampede's own client is only worth keeping if it is faster.
func (r *rig) viaClientConn(url string) func() float64 {
	return func() float64 {
		used := measure(helperCommand(generatorCore, "clientconn", url, length.String()))
		return findNumber(`(\d+) succeeded`, used.output) / used.cpu
	}
}

// sendOnClientConn runs 64 streams on one http.ClientConn, as cheaply as it can:
// it sets no timeout and records nothing. Its arguments are a URL and a duration.
func sendOnClientConn(args []string) error {
	request := must(http.NewRequest(http.MethodGet, args[0], nil))
	transport := &http.Transport{
		TLSClientConfig:    &tls.Config{InsecureSkipVerify: true},
		DisableCompression: true,
		Protocols:          new(http.Protocols),
	}
	transport.Protocols.SetHTTP2(true)
	conn := must(transport.NewClientConn(context.Background(), "https", request.URL.Host))
	// net/http allocates for each request. Collect rarely, so that garbage alone does not decide the comparison.
	debug.SetGCPercent(800)

	var succeeded atomic.Int64
	var streams sync.WaitGroup
	end := time.Now().Add(must(time.ParseDuration(args[1])))
	for range 64 {
		streams.Go(func() {
			for time.Now().Before(end) {
				response := must(conn.RoundTrip(request))
				must(io.Copy(io.Discard, response.Body))
				check(response.Body.Close())
				if response.StatusCode == http.StatusOK {
					succeeded.Add(1)
				}
			}
		})
	}
	streams.Wait()
	fmt.Println(succeeded.Load(), "succeeded")
	return nil
}
