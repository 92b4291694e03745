package library

import (
	"fmt"
	"strings"

	"stampede/internal/outcome"
	"stampede/internal/retry"
)

// statusSet is a set of statuses, in a form that is short enough to write out.
type statusSet struct {
	singles    []outcome.Outcome
	classes    []int             // 5 stands for every 5xx
	exceptions []outcome.Outcome // the statuses of those classes that are left out
}

// lastNamedClass is the last class of statuses that the on key has a word for.
const lastNamedClass = 5

func statusesIn(triggers *retry.Triggers) statusSet {
	var set statusSet
	for class := 3; class <= 9; class++ {
		var members, others []outcome.Outcome
		for n := range 100 {
			status := outcome.Outcome(100*class + n)
			if triggers.Has(status) {
				members = append(members, status)
			} else {
				others = append(others, status)
			}
		}
		if len(members) > len(others) && class <= lastNamedClass {
			set.classes = append(set.classes, class)
			set.exceptions = append(set.exceptions, others...)
		} else {
			set.singles = append(set.singles, members...)
		}
	}
	return set
}

func (s statusSet) triggers() retry.Triggers {
	on := retry.On(s.singles...)
	for _, class := range s.classes {
		on = on.Plus(retry.OnStatusClass(class))
	}
	return on.Except(s.exceptions...)
}

// items writes each single status with a format, and then each class with a function of its first status.
func (s statusSet) items(singleFormat string, formatClass func(first int) string) []string {
	items := formatEach(singleFormat, s.singles)
	for _, class := range s.classes {
		items = append(items, formatClass(100*class))
	}
	return items
}

func formatEach(format string, statuses []outcome.Outcome) []string {
	var items []string
	for _, status := range statuses {
		items = append(items, fmt.Sprintf(format, status))
	}
	return items
}

// notAnException tests a variable named status, in Go, JavaScript or C#.
func (s statusSet) notAnException() string {
	return strings.Join(formatEach("status != %d", s.exceptions), " && ")
}

// Python writes the set as a list or a set.
func (s statusSet) Python() string {
	class := func(first int) string { return fmt.Sprintf("*range(%d, %d)", first, first+100) }
	items := strings.Join(s.items("%d", class), ", ")
	if s.exceptions == nil {
		return "[" + items + "]"
	}
	return "{" + items + "} - {" + strings.Join(formatEach("%d", s.exceptions), ", ") + "}"
}

// JavaScript writes the set as an array.
func (s statusSet) JavaScript() string {
	class := func(first int) string { return fmt.Sprintf("...Array.from({length: 100}, (_, i) => %d + i)", first) }
	array := "[" + strings.Join(s.items("%d", class), ", ") + "]"
	if s.exceptions == nil {
		return array
	}
	return array + ".filter((status) => " + s.notAnException() + ")"
}

// Condition tests a variable named status, in Go, JavaScript or C#.
func (s statusSet) Condition() string {
	class := func(first int) string { return fmt.Sprintf("(status >= %d && status <= %d)", first, first+99) }
	tests := s.items("status == %d", class)
	anyOf := strings.Join(tests, " || ")
	switch {
	case tests == nil:
		return "status < 0"
	case s.exceptions == nil:
		return anyOf
	default:
		return "(" + anyOf + ") && " + s.notAnException()
	}
}
