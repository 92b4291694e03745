package kube

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"stampede/internal/human"
)

// needed is every permission that a run uses. docs/kubernetes.md has it as a Role.
var needed = [][]string{
	{"create", "jobs.batch"},
	{"delete", "jobs.batch"},
	{"create", "secrets"},
	{"delete", "secrets"},
	{"get", "pods"},
	{"list", "pods"},
	{"create", "pods", "--subresource=attach"},
	{"list", "events"},
}

// Check makes sure that the cluster is there, and that the user may do all that
// a run takes. It comes first, so that nothing is made that could not be removed.
func (k kubectl) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	refused, errs := make([]bool, len(needed)), make([]error, len(needed))
	ask := func(i int) {
		// Not isolated, so that a credential plugin can use the terminal.
		answer, err := k.command(ctx, append([]string{"auth", "can-i", "--request-timeout=10s"}, needed[i]...)...).Output()
		if refused[i] = strings.HasPrefix(string(answer), "no"); !refused[i] {
			errs[i] = explain(ctx, err)
		}
	}
	if ask(0); errs[0] != nil { // alone, since it may have to log in
		return errs[0]
	}
	var asking sync.WaitGroup
	for i := 1; i < len(needed); i++ {
		asking.Go(func() { ask(i) })
	}
	asking.Wait()
	var missing []string
	for i, permission := range needed {
		if refused[i] {
			missing = append(missing, strings.Replace(strings.Join(permission, " "), " --subresource=", "/", 1))
		}
	}
	if missing != nil {
		return fmt.Errorf("you lack permission to %s in %s; docs/kubernetes.md has a Role that is enough",
			human.List(missing), cmp.Or(k.Namespace, "the context's namespace"))
	}
	return cmp.Or(errs...)
}
