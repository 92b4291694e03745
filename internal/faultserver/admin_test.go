package faultserver

import (
	"net/http"
	"testing"

	"stampede/internal/testkit"
)

const burst = `{"faults":["status:code=429,for=1h"]}`

func TestTheAPISetsFaultsReadsTheAccountAndResets(t *testing.T) {
	f := start(t, Config{}, "status:code=500")
	statuses := []int{f.get(f.url).status}
	testkit.Contains(t, f.post(f.admin+"/api/faults", burst).body, `["status:code=429,for=1h","status:code=500"]`)
	statuses = append(statuses, f.get(f.url).status)
	f.do(t.Context(), http.MethodPut, f.admin+"/api/faults", `{"faults":[]}`)
	statuses = append(statuses, f.get(f.url).status)
	testkit.Contains(t, f.get(f.admin+"/api/account").body, `"outcomes":{"200":1,"429":1,"500":1}`, `"step_ms":100`)
	testkit.Contains(t, f.get(f.admin+"/metrics").body, `stampede_server_arrivals_total{lane=""} 3`, `outcome="429"} 1`)

	f.post(f.admin+"/api/reset", "")
	testkit.Equal(t, "arrivals after a reset", f.Account().Arrivals, 0)
	testkit.Equal(t, "statuses", append(statuses, f.get(f.url).status), []int{500, 429, 200, 500})
}

func TestAResetLetsHeldRequestsGo(t *testing.T) {
	f := start(t, Config{}, "stall", "delay:time=1h")
	done := make(chan int)
	go func() { done <- f.get(f.url).status }()
	testkit.Eventually(t, "the arrival", func() bool { return f.Account().Queue == 1 })
	f.post(f.admin+"/api/reset", "")
	testkit.Equal(t, "status", <-done, 200)
}

func TestABadChangeIsRefusedWhole(t *testing.T) {
	f := start(t, Config{})
	testkit.Contains(t, f.post(f.admin+"/api/faults", `{"faults":["hang","stal"]}`).body, "did you mean stall?")
	testkit.Contains(t, f.post(f.admin+"/api/faults", `["hang"]`).body, "send {")
	testkit.Equal(t, "faults", f.get(f.admin+"/api/faults").body, `{"faults":[]}`+"\n")
}

func TestAnotherSiteCannotDriveTheAPI(t *testing.T) {
	f := start(t, Config{})
	for _, header := range [][]string{
		{"Origin", "https://other.test"},
		{"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"},
		{"Sec-Fetch-Site", "same-site"},
		{"Host", "rebound.test", "Origin", "http://rebound.test", "Sec-Fetch-Site", "same-origin"},
	} {
		testkit.Equal(t, header[1], f.post(f.admin+"/api/faults", burst, header...).status, http.StatusForbidden)
	}
	testkit.Equal(t, "reading after rebinding", f.get(f.admin+"/api/account", "Host", "127.0.0.1.other.test").status, http.StatusForbidden)
	testkit.Equal(t, "the server's status", f.get(f.url).status, 200)
}

func TestWithATokenOnlyLookingIsFree(t *testing.T) {
	f := start(t, Config{})
	listener := testkit.Listen(t)
	f.ServeAdmin(listener, "sesame")
	admin := "http://" + listener.Addr().String()
	testkit.Equal(t, "statuses", []int{
		f.get(admin).status, f.get(admin + "/panels").status,
		f.post(admin+"/api/faults", burst).status, f.post(admin+"/api/reset", "", "Authorization", "Bearer wrong").status,
		f.post(admin+"/api/faults", burst, "Authorization", "Bearer sesame").status,
	}, []int{200, 200, 401, 401, 200})
}
