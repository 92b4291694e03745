// Package kubetest stands in for kubectl and a cluster of one pod, in tests that have neither.
package kubetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stampede/internal/config"
	"stampede/internal/engine"
	"stampede/internal/fleet"
	"stampede/internal/scenario"
	"stampede/internal/testkit"
)

const stateVariable = "KUBETEST_STATE"

// Cluster is what kubectl will report, and what it has been asked to do.
type Cluster struct {
	// Looks are the pod's status each time that it is listed. The last one repeats. A nil one makes kubectl fail.
	Looks []Status
	// AfterLoad, if set, is the pod once it has been attached to.
	AfterLoad Status
	Warnings  []string
	// Denied are the permissions that the user lacks, each as the arguments of kubectl auth can-i: "list events".
	Denied []string
	// Outage, if set, is the error with which every command fails.
	Outage string

	// The rest is a record of the commands so far.
	Looked   int
	Attached bool
	Deleted  bool
	Bundle   []byte
}

// Install makes the test's own binary the kubectl on PATH. That binary must call Main first.
// The function that it returns gives the cluster's present state.
func Install(t *testing.T, c Cluster) func() Cluster {
	t.Helper()
	self, err := os.Executable()
	testkit.NoError(t, err)
	folder := t.TempDir()
	if err := os.Symlink(self, filepath.Join(folder, "kubectl")); err != nil {
		t.Skip("kubectl cannot be linked:", err)
	}
	t.Setenv("PATH", folder)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv(stateVariable, filepath.Join(folder, "state.json"))
	testkit.NoError(t, c.save())
	return func() Cluster {
		c, err := load()
		testkit.NoError(t, err)
		return c
	}
}

// Main acts as kubectl and exits, if the program was run by that name.
func Main() {
	if filepath.Base(os.Args[0]) != "kubectl" {
		return
	}
	c, err := load()
	if err == nil {
		err = c.handle(os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func load() (c Cluster, err error) {
	text, err := os.ReadFile(os.Getenv(stateVariable))
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	return c, err
}

func (c *Cluster) save() error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(os.Getenv(stateVariable), text, 0o600)
}

func (c *Cluster) handle(args []string) error {
	switch command := strings.Join(args, " "); {
	case c.Outage != "":
		return errors.New(c.Outage)
	case args[0] == "auth":
		return c.canI(command)
	case args[0] == "create":
		return c.create()
	case args[0] == "delete":
		c.Deleted = true
		return c.save()
	case args[0] == "attach" && slices.Contains(args, "--container=stampede"):
		return c.attach()
	case strings.HasPrefix(command, "get pods"):
		return c.listPods()
	case strings.HasPrefix(command, "get events"):
		var events []object
		for _, warning := range c.Warnings {
			events = append(events, object{"message": warning})
		}
		return printList(events...)
	default:
		return errors.New("unexpected command: " + command)
	}
}

func (c *Cluster) create() error {
	var made struct{ Data map[string][]byte }
	if err := json.NewDecoder(os.Stdin).Decode(&made); err != nil {
		return err
	}
	for _, piece := range made.Data {
		c.Bundle = append(c.Bundle, piece...)
	}
	fmt.Println("{}")
	return c.save()
}

func (c *Cluster) attach() error {
	c.Attached = true
	if err := c.save(); err != nil {
		return err
	}
	return fleet.Serve(context.Background(), os.Stdin, os.Stdout, engine.Host{}, func(index, count int) (*scenario.Scenario, error) {
		return config.Unpack(bytes.NewReader(c.Bundle), index, count, nil)
	})
}

func (c *Cluster) listPods() error {
	if c.Deleted || len(c.Looks) == 0 {
		return printList()
	}
	status := c.Looks[min(c.Looked, len(c.Looks)-1)]
	if !c.Attached {
		c.Looked++
	} else if c.AfterLoad != nil {
		status = c.AfterLoad
	}
	if err := c.save(); err != nil {
		return err
	}
	if status == nil {
		return errors.New("etcdserver: leader changed")
	}
	return printList(object{"metadata": object{"name": "pod-0"}, "status": status})
}

func printList(items ...object) error {
	return json.NewEncoder(os.Stdout).Encode(object{"items": items})
}

func (c *Cluster) canI(command string) error {
	for _, permission := range c.Denied {
		if strings.Contains(command, permission) {
			fmt.Println("no")
			return errors.New("") // kubectl exits with 1, and says nothing more
		}
	}
	fmt.Println("yes")
	return nil
}
