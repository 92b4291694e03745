package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"stampede/internal/human"
)

func faultServer(r *rig) {
	r.need("wrk", "nginx")
	ours, _ := r.serve()
	bare := freeAddress()
	r.start(bare, helperCommand(serverCore, "bare-handler", bare))
	r.compareServers("the server against a bare net/http handler", ours, bare, 0.9)

	// The upstream shares the generator's core, so that the proxy is what limits the rate.
	upstream := r.nginxOn(generatorCore)
	ours, _ = r.serve("--upstream", upstream)
	bare = freeAddress()
	r.start(bare, helperCommand(serverCore, "bare-proxy", bare, upstream))
	r.compareServers("the proxy against a bare httputil.ReverseProxy", ours, bare, 1)

	r.holdHangingConnections(10_000)
}

// serve starts stampede serve, and returns its two addresses.
func (r *rig) serve(args ...string) (address, admin string) { return r.serveOn(serverCore, args...) }

func (r *rig) serveOn(cores string, args ...string) (address, admin string) {
	address, admin = freeAddress(), freeAddress()
	command := append([]string{*stampede, "serve", "--listen", address, "--admin", admin}, args...)
	r.start(admin, pinned(cores, command...))
	return address, admin
}

func (r *rig) compareServers(figure, ours, theirs string, goal float64) {
	perSecond := func(address string) func() float64 {
		return func() float64 {
			requests, used := wrk("http://" + address + "/")
			return requests / used.wall
		}
	}
	rates := medians(perSecond(ours), perSecond(theirs))
	figure = fmt.Sprintf("%s (%s and %s a second)", figure, human.Number(rates[0]), human.Number(rates[1]))
	r.atLeast(figure, rates[0]/rates[1], goal, "×")
}

func (r *rig) holdHangingConnections(n int) {
	address, admin := r.serve("--fault", "hang")
	for range n {
		conn := must(net.Dial("tcp", address))
		defer conn.Close()
		must(io.WriteString(conn, "GET / HTTP/1.1\r\nHost: bench\r\n\r\n"))
	}
	time.Sleep(time.Second)
	began := time.Now()
	health := fetch("http://" + admin + "/healthz")
	took := time.Since(began)
	account := fetch("http://" + admin + "/api/account")
	held := findNumber(`"arrivals":(\d+)`, account)
	noneEnded := strings.Contains(account, `"outcomes":{}`)
	met := int(held) == n && health == "ok\n" && noneEnded
	measured := fmt.Sprintf("%s held, answered in %s", human.Number(held), human.Duration(took))
	r.judge("hanging connections, and /healthz meanwhile", measured, human.Count(n), met)
}

func fetch(url string) string {
	response := must(http.Get(url))
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func serveBareHandler(args []string) error {
	body := []byte(`{"ok":true}` + "\n")
	handler := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }
	return http.ListenAndServe(args[0], http.HandlerFunc(handler))
}

func serveBareProxy(args []string) error {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(args[1])))
	// The default of two idle connections would slow this proxy down, and flatter stampede's.
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 1000}
	return http.ListenAndServe(args[0], proxy)
}
