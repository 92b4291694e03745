package transport

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"stampede/internal/outcome"
	"stampede/internal/testkit"
)

// The ways in which servers end a connection without having said that they would.
var unannouncedCloses = map[string]func(testkit.Conn){
	"half close": func(c testkit.Conn) {
		_ = c.CloseWrite()
		c.Wait()
	},
	"close":               func(testkit.Conn) {},
	"close on next bytes": func(c testkit.Conn) { c.Next() },
}

// closingServer ends each connection after as many responses as limit says.
func closingServer(t *testing.T, limit func() int64, end func(testkit.Conn)) (url string, served *atomic.Int64) {
	served = new(atomic.Int64)
	return testkit.RawServer(t, func(c testkit.Conn) {
		for range limit() {
			if c.Next() == nil {
				return
			}
			served.Add(1)
			c.Say(okResponse)
		}
		end(c)
	}), served
}

func TestConnectionsAreNotUsedPastWhereTheServerClosesThem(t *testing.T) {
	for name, end := range unannouncedCloses {
		for _, limit := range []int64{1, 3} {
			url, served := closingServer(t, func() int64 { return limit }, end)
			c := newClient(t, url, Options{})
			c.timeout = 20 * time.Second
			outcomes := c.inParallel(1, 100)
			// Three to learn from, and a canary for each pause that a slow machine lets pass.
			testkit.Between(t, name+": successes", outcomes[200], 93, 100)
			testkit.Equal(t, name+": served", int(served.Load()), outcomes[200])
			testkit.Equal(t, name+": timeouts", outcomes[outcome.Timeout], 0)
			testkit.Equal(t, name+": stops", c.network.Connections().ReuseStopped, 1)
		}
	}
}

func TestACloseThatComesWithAResponseIsNeverWaitedOn(t *testing.T) {
	var connections atomic.Int64
	url, _ := closingServer(t, func() int64 { return 2 + connections.Add(1)%5 }, unannouncedCloses["half close"])
	c := newClient(t, url, Options{})
	c.timeout = 10 * time.Second
	for range 1000 {
		if got := c.send().Outcome; got != 200 && got != outcome.Closed {
			t.Fatalf("an attempt ended as %s", got)
		}
	}
	testkit.Equal(t, "stops", c.network.Connections().ReuseStopped, 0)
}

func TestReuseResumesWhenTheServerKeepsConnectionsAgain(t *testing.T) {
	t.Parallel()
	for name, end := range unannouncedCloses {
		var keeps atomic.Bool
		c := newClient(t, testkit.RawServer(t, func(c testkit.Conn) {
			for c.Next() != nil {
				closes := !keeps.Load()
				c.Say(okResponse)
				if closes {
					end(c)
					return
				}
			}
		}), Options{})
		testkit.Eventually(t, "reuse to stop", func() bool {
			return c.send().Outcome == 200 && c.network.Connections().ReuseStopped == 1
		})
		keeps.Store(true)
		testkit.Eventually(t, "reuse to resume after "+name, func() bool {
			before := c.network.Connections().Opened
			for range 5 {
				c.send()
			}
			return c.network.Connections().Opened == before
		})
	}
}

func TestIdleTimeoutsDoNotStopReuse(t *testing.T) {
	server := anyServer(t, false, http.NotFound)
	c := newClient(t, server.URL, Options{})
	for range 2 * failuresToStop {
		testkit.Equal(t, "outcome", c.send().Outcome, 404)
		c.conn().idleSince -= closesWithin
		c.closeFromServer(t, server)
	}
	testkit.Equal(t, "stops", c.network.Connections().ReuseStopped, 0)
}
