package admin_test

import (
	"net/http"
	"testing"

	"stampede/internal/faultserver"
	"stampede/internal/faultserver/admin"
	"stampede/internal/faultserver/servertest"
	"stampede/internal/testkit"
)

const burst = `{"faults":["status:code=429,for=1h"]}`

func TestTheAPISetsFaultsReadsTheAccountAndResets(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{}, "status:code=500")
	statuses := []int{f.Get(f.URL).Status}
	testkit.Contains(t, f.Post(f.AdminURL+"/api/faults", burst).Body, `["status:code=429,for=1h","status:code=500"]`)
	statuses = append(statuses, f.Get(f.URL).Status)
	f.Do(t.Context(), http.MethodPut, f.AdminURL+"/api/faults", `{"faults":[]}`)
	statuses = append(statuses, f.Get(f.URL).Status)
	testkit.Contains(t, f.Get(f.AdminURL+"/api/account").Body, `"outcomes":{"200":1,"429":1,"500":1}`, `"step_ms":100`)
	testkit.Contains(t, f.Get(f.AdminURL+"/metrics").Body, `stampede_server_arrivals_total{lane=""} 3`, `outcome="429"} 1`)

	f.Post(f.AdminURL+"/api/reset", "")
	testkit.Equal(t, "arrivals after a reset", f.Account().Arrivals, 0)
	testkit.Equal(t, "statuses", append(statuses, f.Get(f.URL).Status), []int{500, 429, 200, 500})
}

func TestAResetLetsHeldRequestsGo(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{}, "stall", "delay:time=1h")
	done := make(chan int)
	go func() { done <- f.Get(f.URL).Status }()
	testkit.Eventually(t, "the arrival", func() bool { return f.Account().Queue == 1 })
	f.Post(f.AdminURL+"/api/reset", "")
	testkit.Equal(t, "status", <-done, 200)
}

func TestABadChangeIsRefusedWhole(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	testkit.Contains(t, f.Post(f.AdminURL+"/api/faults", `{"faults":["hang","stal"]}`).Body, "did you mean stall?")
	testkit.Contains(t, f.Post(f.AdminURL+"/api/faults", `["hang"]`).Body, "send {")
	testkit.Equal(t, "faults", f.Get(f.AdminURL+"/api/faults").Body, `{"faults":[]}`+"\n")
}

func TestAnotherSiteCannotDriveTheAPI(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	for _, header := range [][]string{
		{"Origin", "https://other.test"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		{"Host", "rebound.test", "Origin", "http://rebound.test", "Sec-Fetch-Site", "same-origin"},
	} {
		testkit.Equal(t, header[1], f.Post(f.AdminURL+"/api/faults", burst, header...).Status, http.StatusForbidden)
	}
	rebound := f.Get(f.AdminURL+"/api/account", "Host", "127.0.0.1.other.test")
	testkit.Equal(t, "reading after rebinding", rebound.Status, http.StatusForbidden)
	testkit.Equal(t, "the server's status", f.Get(f.URL).Status, 200)
}

func TestATokenIsNeededForChangesButNotForReading(t *testing.T) {
	f := servertest.Start(t, faultserver.Config{})
	listener := testkit.Listen(t)
	admin.Serve(f.Server, listener, "sesame")
	url := "http://" + listener.Addr().String()
	testkit.Equal(t, "the page", f.Get(url).Status, 200)
	testkit.Equal(t, "the panels", f.Get(url+"/panels").Status, 200)
	testkit.Equal(t, "a change with no token", f.Post(url+"/api/faults", burst).Status, 401)
	testkit.Equal(t, "a reset with a wrong token", f.Post(url+"/api/reset", "", "Authorization", "Bearer wrong").Status, 401)
	testkit.Equal(t, "a change with the token", f.Post(url+"/api/faults", burst, "Authorization", "Bearer sesame").Status, 200)
}
