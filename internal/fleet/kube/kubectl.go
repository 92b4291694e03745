// Package kube puts a test's shards on Kubernetes, as an Indexed Job. It drives
// kubectl, so it reaches the cluster exactly as the user does.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"stampede/internal/config"
	"stampede/internal/process"
)

const requestTimeout = 30 * time.Second

// kubectl runs that program in one context and namespace.
type kubectl struct{ *config.Cluster }

func (k kubectl) command(ctx context.Context, args ...string) *exec.Cmd {
	if k.Context != "" {
		args = append(args, "--context="+k.Context)
	}
	if k.Namespace != "" {
		args = append(args, "--namespace="+k.Namespace)
	}
	cmd := exec.CommandContext(ctx, "kubectl", args...)
	cmd.WaitDelay = time.Second // a credential plugin may hold the pipes
	return cmd
}

// run runs kubectl with input as JSON on its standard input, and decodes what it prints into output. Either may be nil.
func (k kubectl) run(ctx context.Context, input, output any, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	cmd := k.command(ctx, args...)
	process.Isolate(cmd) // Ctrl-C must not keep it from cleaning up
	if input != nil {
		text, err := json.Marshal(input)
		if err != nil {
			return err
		}
		cmd.Stdin = bytes.NewReader(text)
	}
	printed, err := cmd.Output()
	if err != nil || output == nil {
		return explain(ctx, err)
	}
	return json.Unmarshal(printed, output)
}

// explain replaces kubectl's exit code with the last line of its standard error.
func explain(ctx context.Context, err error) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("--kubernetes needs kubectl on PATH")
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errors.New("kubectl timed out waiting for the cluster")
	case exited:
		return fmt.Errorf("kubectl: %s", cmp.Or(lastLine(string(exit.Stderr)), exit.Error()))
	}
	return err
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
