// Package compose tests docker-compose.yml against a real engine.
package compose

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
	"stampede/test/harness"
)

const admin = "http://127.0.0.1:8081"

func docker(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("docker", args...)
	cmd.Dir = "../.."
	return harness.Run(t, cmd, 0)
}

type account struct {
	Sync     *float64
	Outcomes map[string]int
}

func accountOf(t *testing.T, lane string) (a account) {
	t.Helper()
	response, err := http.Get(admin + "/api/account?lane=" + lane)
	testkit.NoError(t, err)
	defer response.Body.Close()
	testkit.NoError(t, json.NewDecoder(response.Body).Decode(&a))
	return a
}

// reset asks the admin API for a reset, and returns the response's status.
func reset(t *testing.T, token string) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, admin+"/api/reset", nil)
	testkit.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	testkit.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// waitForThirdHerd waits until more calls have succeeded in the lane than two herds make.
// By then the lane has met both kinds of burst. That takes about 24 seconds.
func waitForThirdHerd(t *testing.T, lane string) {
	t.Helper()
	const herdSize = 400 // as in docker-compose.yml
	testkit.Eventually(t, "the third herd in the lane "+lane, func() bool {
		return accountOf(t, lane).Outcomes["200"] > 2*herdSize
	})
}

func TestComposeUpShowsTheTwoSidesDiffering(t *testing.T) {
	t.Cleanup(func() { docker(t, "compose", "down") })
	docker(t, "compose", "up", "--detach", "--wait")
	waitForThirdHerd(t, "jittered")
	waitForThirdHerd(t, "fixed")

	fixed, jittered := accountOf(t, "fixed"), accountOf(t, "jittered")
	testkit.Between(t, "sync of fixed", *fixed.Sync, 0.5, 1)
	testkit.Between(t, "sync of jittered", *cmp.Or(jittered.Sync, new(0.0)), 0, *fixed.Sync-0.3)
	for _, status := range []string{"200", "429", "500"} {
		testkit.Between(t, "responses with "+status, min(fixed.Outcomes[status], jittered.Outcomes[status]), 1, 1e6)
	}

	links := regexp.MustCompile(`http://\S+`).FindAllString(docker(t, "compose", "logs"), -1)
	testkit.Equal(t, "links printed", len(links), 1)
	token := strings.TrimPrefix(links[0], admin+"/#token=")
	testkit.Equal(t, "a reset without the token", reset(t, ""), 401)
	testkit.Equal(t, "a reset with the token", reset(t, token), 200)

	published := docker(t, "compose", "port", "server", "8080") + docker(t, "compose", "port", "server", "8081")
	testkit.Contains(t, published, "127.0.0.1:8080 127.0.0.1:8081")
	user := docker(t, "image", "inspect", "--format", "{{.Config.User}}", "stampede:local")
	testkit.Contains(t, user, "65532")

	// A container that ignored SIGTERM would be killed, and exit with 137.
	docker(t, "compose", "stop")
	codes := strings.Fields(docker(t, "compose", "ps", "--all", "--format", "{{.ExitCode}}"))
	testkit.Equal(t, "exit codes", slices.Sorted(slices.Values(codes)), []string{"0", "130", "130"})
}
