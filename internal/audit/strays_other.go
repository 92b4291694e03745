//go:build !linux

package audit

// adoptStrays can do nothing here about a descendant that leaves its process group.
func adoptStrays() (end func()) { return func() {} }
