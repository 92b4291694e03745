package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/tidwall/gjson"

	"stampede/internal/config"
	"stampede/internal/testkit"
)

// newJob returns a Job with a scenario in two pieces.
func newJob(pods int) *Job {
	return &Job{
		kubectl:    kubectl{&config.Cluster{Pods: pods, Image: "stampede:1", CPU: "2", Memory: "1Gi"}},
		Name:       "stampede-test",
		pieces:     [][]byte{[]byte("a password, "), []byte("and the rest")},
		deadline:   time.Hour,
		startLimit: startLimit,
	}
}

// checkFields compares the JSON at each path of a manifest.
func checkFields(t *testing.T, manifest object, want map[string]string) {
	t.Helper()
	text, err := json.Marshal(manifest)
	testkit.NoError(t, err)
	for path, value := range want {
		testkit.Equal(t, path, gjson.GetBytes(text, path).Raw, value)
	}
}

func TestTheJobRunsEachShardOnceAndExpiresByItself(t *testing.T) {
	checkFields(t, newJob(3).manifest(), map[string]string{
		"metadata.name":                              `"stampede-test"`,
		"metadata.namespace":                         "",
		"spec.completionMode":                        `"Indexed"`,
		"spec.completions":                           "3",
		"spec.parallelism":                           "3",
		"spec.backoffLimitPerIndex":                  "0",
		"spec.activeDeadlineSeconds":                 "3600",
		"spec.ttlSecondsAfterFinished":               "60",
		"spec.template.metadata.labels.stampede/run": `"stampede-test"`,
		"spec.template.spec.restartPolicy":           `"Never"`,
	})
}

func TestThePodMeetsTheRestrictedSecurityStandard(t *testing.T) {
	checkFields(t, newJob(1).podSpec(), map[string]string{
		"automountServiceAccountToken":                          "false",
		"securityContext.runAsNonRoot":                          "true",
		"securityContext.seccompProfile.type":                   `"RuntimeDefault"`,
		"containers.0.securityContext.allowPrivilegeEscalation": "false",
		"containers.0.securityContext.capabilities.drop":        `["ALL"]`,
	})
}

func TestThePodGetsItsImageResourcesAndEveryPieceOfTheScenario(t *testing.T) {
	checkFields(t, newJob(1).podSpec(), map[string]string{
		"containers.0.image":                        `"stampede:1"`,
		"containers.0.resources":                    `{"requests":{"cpu":"2","memory":"1Gi"}}`,
		"containers.0.stdinOnce":                    "true",
		"containers.0.volumeMounts.0.mountPath":     `"/stampede-scenario"`,
		"volumes.0.projected.sources.#.secret.name": `["stampede-test-00","stampede-test-01"]`,
	})
}

func TestTheSecretsBelongToTheJob(t *testing.T) {
	job := newJob(1)
	job.Namespace = "load"
	secrets := job.secrets("uid-1")
	testkit.Equal(t, "secrets", len(secrets), 2)
	for _, secret := range secrets {
		checkFields(t, secret, map[string]string{
			"metadata.namespace":              `"load"`,
			"metadata.ownerReferences.0.name": `"stampede-test"`,
			"metadata.ownerReferences.0.uid":  `"uid-1"`,
		})
	}
}

func TestWrittenManifestsHoldNoneOfTheScenario(t *testing.T) {
	job := newJob(1)
	var out strings.Builder
	testkit.NoError(t, job.WriteManifests(&out))
	var kinds []string
	for _, document := range strings.Split(out.String(), "---\n")[1:] {
		var manifest object
		testkit.NoError(t, yaml.Unmarshal([]byte(document), &manifest))
		kinds = append(kinds, fmt.Sprint(manifest["kind"]))
		testkit.Equal(t, "data", manifest["data"], nil)
	}
	testkit.Equal(t, "kinds", kinds, []string{"Job", "Secret", "Secret"})
	testkit.Equal(t, "whether it quotes the scenario", strings.Contains(out.String(), "password"), false)
}

func TestAScenarioIsSplitUpToTheLimit(t *testing.T) {
	tooLarge := make([]byte, maxPieces*pieceSize+1)
	for size, want := range map[int]int{1: 1, pieceSize: 1, pieceSize + 1: 2, maxPieces * pieceSize: maxPieces} {
		pieces, err := split(tooLarge[:size])
		testkit.NoError(t, err)
		testkit.Equal(t, fmt.Sprint("pieces of ", size), len(pieces), want)
	}
	_, err := split(tooLarge)
	testkit.ErrorContains(t, err, "are 33 MB compressed, and the limit is 32 MB")
}
