package kube

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"stampede/internal/config"
	"stampede/internal/fleet"
	"stampede/internal/secret"
)

type object = map[string]any

const (
	// ScenarioFolder is where a pod finds its scenario, in pieces that are joined in the order of their names.
	ScenarioFolder = "/stampede-scenario"
	// A Secret holds at most 1 MiB, so a larger scenario takes several.
	pieceSize = 1000 << 10
	maxPieces = 32

	runLabel     = "stampede/run"
	ownContainer = "stampede"
	nonRootID    = 65532
	// finishedJobTTL is how long a finished Job stays if nothing removes it.
	finishedJobTTL = time.Minute
)

// Job is one test on a cluster.
type Job struct {
	kubectl
	Name       string
	pieces     [][]byte      // of the scenario and its files, one for each Secret
	deadline   time.Duration // after which the cluster ends the Job, even if nothing removes it
	startLimit time.Duration // for all the pods to be ready
	started    []pod         // as they were when all were ready
}

// NewJob prepares a scenario for its cluster. It does not contact the cluster.
func NewJob(s *config.Config) (*Job, error) {
	bundle, err := s.Pack()
	if err != nil {
		return nil, err
	}
	pieces, err := split(bundle)
	if err != nil {
		return nil, err
	}
	perPolicy := s.LongestTurn() + time.Minute // to connect, and to start the pods together
	return &Job{
		kubectl:    kubectl{s.Cluster},
		Name:       "stampede-" + strings.ToLower(rand.Text()[:8]),
		pieces:     pieces,
		deadline:   fleet.StartTimeout + time.Duration(len(s.Policies))*perPolicy,
		startLimit: startLimit,
	}, nil
}

// split cuts a packed scenario into pieces that each fit in a Secret.
func split(bundle []byte) ([][]byte, error) {
	const (
		limit = maxPieces * pieceSize
		mb    = 1_000_000
	)
	if len(bundle) > limit {
		roundedUp := (len(bundle) + mb - 1) / mb
		return nil, fmt.Errorf("--kubernetes: the scenario and its files are %d MB compressed, and the limit is %d MB; "+
			"use smaller files, or run the shards yourself with --shard", roundedUp, limit/mb)
	}
	return slices.Collect(slices.Chunk(bundle, pieceSize)), nil
}

func (j *Job) labels() object {
	return object{"app.kubernetes.io/name": "stampede", runLabel: j.Name}
}

func (j *Job) metadata(name string) object {
	metadata := object{"name": name, "labels": j.labels()}
	if j.Namespace != "" {
		metadata["namespace"] = j.Namespace
	}
	return metadata
}

func (j *Job) secretNames() []string {
	names := make([]string, len(j.pieces))
	for i := range names {
		names[i] = fmt.Sprintf("%s-%02d", j.Name, i)
	}
	return names
}

func (j *Job) manifest() object {
	annotations := object{"kubectl.kubernetes.io/default-container": ownContainer} // for kubectl logs
	maps.Copy(annotations, meshAnnotations)
	return object{
		"apiVersion": "batch/v1",
		"kind":       "Job",
		"metadata":   j.metadata(j.Name),
		"spec": object{
			"completionMode":          "Indexed",
			"completions":             j.Pods,
			"parallelism":             j.Pods,
			"backoffLimitPerIndex":    0, // a lost pod is not replaced, and does not take the others with it
			"activeDeadlineSeconds":   int64(j.deadline.Seconds()),
			"ttlSecondsAfterFinished": int64(finishedJobTTL.Seconds()),
			"template": object{
				"metadata": object{"labels": j.labels(), "annotations": annotations},
				"spec":     j.podSpec(),
			},
		},
	}
}

func (j *Job) podSpec() object {
	var sources []object
	for _, name := range j.secretNames() {
		sources = append(sources, object{"secret": object{"name": name}})
	}
	return object{
		"restartPolicy":                 "Never",
		"terminationGracePeriodSeconds": 10,
		"automountServiceAccountToken":  false,
		"enableServiceLinks":            false,
		"securityContext": object{
			"runAsNonRoot":   true,
			"runAsUser":      nonRootID,
			"runAsGroup":     nonRootID,
			"fsGroup":        nonRootID,
			"seccompProfile": object{"type": "RuntimeDefault"},
		},
		"topologySpreadConstraints": []object{{
			"maxSkew":           1,
			"topologyKey":       "kubernetes.io/hostname",
			"whenUnsatisfiable": "ScheduleAnyway",
			"labelSelector":     object{"matchLabels": j.labels()},
		}},
		"volumes": []object{{
			"name":      "scenario",
			"projected": object{"defaultMode": 0o440, "sources": sources},
		}},
		"containers": []object{j.containerSpec()},
	}
}

func (j *Job) containerSpec() object {
	return object{
		"name":  ownContainer,
		"image": j.Image,
		"args":  []string{"pod"},
		// The leader attaches to standard input, which closes when it leaves.
		"stdin":                    true,
		"stdinOnce":                true,
		"terminationMessagePolicy": "FallbackToLogsOnError",
		"resources":                object{"requests": object{"cpu": j.CPU, "memory": j.Memory}},
		"securityContext": object{
			"allowPrivilegeEscalation": false,
			"readOnlyRootFilesystem":   true,
			"capabilities":             object{"drop": []string{"ALL"}},
		},
		"volumeMounts": []object{{"name": "scenario", "mountPath": ScenarioFolder, "readOnly": true}},
	}
}

// secrets returns the Secrets that hold the scenario. The Job owns them, so they are deleted with it.
func (j *Job) secrets(jobUID string) []object {
	var all []object
	for i, name := range j.secretNames() {
		metadata := j.metadata(name)
		metadata["ownerReferences"] = []object{{"apiVersion": "batch/v1", "kind": "Job", "name": j.Name, "uid": jobUID}}
		all = append(all, object{
			"apiVersion": "v1",
			"kind":       "Secret",
			"metadata":   metadata,
			"immutable":  true,
			"data":       object{name: j.pieces[i]},
		})
	}
	return all
}

// WriteManifests writes what Start would create, with the Secrets' contents masked.
func (j *Job) WriteManifests(out io.Writer) error {
	all := []object{j.manifest()}
	for i, masked := range j.secrets("filled-in-once-the-job-exists") {
		delete(masked, "data")
		masked["stringData"] = object{j.secretNames()[i]: secret.Masked}
		all = append(all, masked)
	}
	for _, manifest := range all {
		text, err := yaml.Marshal(manifest)
		if err == nil {
			_, err = fmt.Fprintf(out, "---\n%s", text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
