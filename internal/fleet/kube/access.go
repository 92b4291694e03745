package kube

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"stampede/internal/human"
)

// Check makes sure that the cluster can be reached, and that the user has every permission that a
// run needs. Call it before Start, so that nothing is created that could not be removed.
func (k kubectl) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	denied := make([]bool, len(neededPermissions))
	errs := make([]error, len(neededPermissions))
	ask := func(i int) { denied[i], errs[i] = k.denies(ctx, neededPermissions[i]) }
	ask(0) // by itself, because it may have to log in
	if errs[0] != nil {
		return errs[0]
	}
	var asking sync.WaitGroup
	for i := 1; i < len(neededPermissions); i++ {
		asking.Go(func() { ask(i) })
	}
	asking.Wait()
	var missing []string
	for i, p := range neededPermissions {
		if denied[i] {
			missing = append(missing, p.String())
		}
	}
	if missing != nil {
		return fmt.Errorf("you lack permission to %s in %s; docs/kubernetes.md has a Role that grants all that is needed",
			human.List(missing), cmp.Or(k.Namespace, "the context's namespace"))
	}
	return cmp.Or(errs...)
}

// denies asks the cluster whether the user lacks a permission.
func (k kubectl) denies(ctx context.Context, p permission) (bool, error) {
	args := []string{"auth", "can-i", "--request-timeout=10s", p.verb, p.resource}
	if p.subresource != "" {
		args = append(args, "--subresource="+p.subresource)
	}
	// The process is not isolated, so that a credential plugin can use the terminal.
	output, err := k.command(ctx, args...).Output()
	if strings.HasPrefix(string(output), "no") { // its exit code is 1 both for this and for an error
		return true, nil
	}
	return false, explain(ctx, err)
}

// permission is something that RBAC can allow.
type permission struct{ verb, resource, subresource string }

// neededPermissions are all those that a run uses. docs/kubernetes.md has them as a Role.
var neededPermissions = []permission{
	{verb: "create", resource: "jobs.batch"},
	{verb: "delete", resource: "jobs.batch"},
	{verb: "create", resource: "secrets"},
	{verb: "delete", resource: "secrets"},
	{verb: "get", resource: "pods"},
	{verb: "list", resource: "pods"},
	{verb: "create", resource: "pods", subresource: "attach"},
	{verb: "list", resource: "events"},
}

func (p permission) String() string { return p.verb + " " + path.Join(p.resource, p.subresource) }
