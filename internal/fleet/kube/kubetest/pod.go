package kubetest

import "time"

type object = map[string]any

// Container is a container's status, as the API gives it.
type Container object

func container(name, state string, details object) Container {
	return Container{"name": name, "image": name + ":1", "state": object{state: details}}
}

// Ready is a container that runs and passes its probe.
func Ready(name string) Container { return Unready(name).With("ready", true) }

// Unready is a container that runs but fails its probe.
func Unready(name string) Container { return container(name, "running", object{}) }

// Waiting is a container that has not started.
func Waiting(name, reason, message string) Container {
	return container(name, "waiting", object{"reason": reason, "message": message})
}

// Exited is a container that ended at some second of the test.
func Exited(name string, code int, second int64) Container {
	return container(name, "terminated", object{"exitCode": code, "reason": "Error", "finishedAt": time.Unix(second, 0)})
}

// With sets a field.
func (c Container) With(field string, value any) Container {
	c[field] = value
	return c
}

// After marks c as restarted, after it had the earlier status.
func (c Container) After(earlier Container) Container {
	return c.With("lastState", earlier["state"]).With("restartCount", 1)
}

// Status is a pod's status, as the API gives it.
type Status object

// Pod has containers, and is ready if all of them are.
func Pod(containers ...Container) Status {
	status := Status{"containerStatuses": containers}.Condition("Ready", "True", "", "")
	return status.readyOnlyIf(containers)
}

// Init adds init containers or native sidecars.
func (s Status) Init(containers ...Container) Status {
	return s.With("initContainerStatuses", containers).readyOnlyIf(containers)
}

func (s Status) readyOnlyIf(containers []Container) Status {
	for _, c := range containers {
		if c["ready"] != true {
			return s.Condition("Ready", "False", "ContainersNotReady", "")
		}
	}
	return s
}

// Condition replaces the pod's conditions with one.
func (s Status) Condition(kind, status, reason, message string) Status {
	return s.With("conditions", []object{{"type": kind, "status": status, "reason": reason, "message": message}})
}

// With sets a field.
func (s Status) With(field string, value any) Status {
	s[field] = value
	return s
}
