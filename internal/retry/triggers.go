package retry

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"stampede/internal/outcome"
	"stampede/internal/spec"
)

// DefaultOn is what a policy retries unless its on key says otherwise.
const DefaultOn = "408+429+500+502+503+504+timeout+connection"

var defaultTriggers = on(DefaultOn)

// failedCheck stands in a Triggers for a response that failed a check.
const failedCheck = outcome.None

// Triggers is the set of outcomes that a policy retries. The zero value is empty.
type Triggers struct {
	bits  [outcome.Count/64 + 1]uint64
	terms []term
	text  string
	// namesTruncated says that truncated was named itself, and is not only there as part of connection.
	namesTruncated bool
}

// term is one word of a list of triggers. A later term overrides an earlier one.
type term struct {
	word     string
	members  []outcome.Outcome
	excluded bool
}

// Connection is the set of all the ways in which a connection can fail or break.
var Connection = newTriggers(connectionTerm)

var connectionTerm = term{
	word: "connection",
	members: []outcome.Outcome{
		outcome.Refused, outcome.Unreachable, outcome.DNS,
		outcome.Reset, outcome.Closed, outcome.Truncated,
	},
}

// On returns the set of the given statuses and error classes.
func On(outcomes ...outcome.Outcome) Triggers {
	var terms []term
	for _, o := range outcomes {
		terms = append(terms, outcomeTerm(o))
	}
	return newTriggers(terms...)
}

// OnStatusClass returns the set of every status with this first digit, which must be 3, 4 or 5.
func OnStatusClass(digit int) Triggers { return newTriggers(statusClassTerm(digit)) }

// Plus returns t followed by the other sets, as the on key joins them with +.
func (t Triggers) Plus(others ...Triggers) Triggers {
	terms := slices.Clone(t.terms)
	for _, other := range others {
		terms = append(terms, other.terms...)
	}
	return newTriggers(terms...)
}

// Except returns t without the given outcomes.
func (t Triggers) Except(outcomes ...outcome.Outcome) Triggers {
	removed := On(outcomes...)
	for i := range removed.terms {
		removed.terms[i].excluded = true
	}
	return t.Plus(removed)
}

func outcomeTerm(o outcome.Outcome) term {
	return term{word: o.String(), members: []outcome.Outcome{o}}
}

func statusClassTerm(digit int) term {
	t := term{word: strconv.Itoa(digit) + "xx"}
	for status := 100 * digit; status < 100*(digit+1); status++ {
		t.members = append(t.members, outcome.Outcome(status))
	}
	return t
}

func newTriggers(terms ...term) Triggers {
	t := Triggers{terms: terms}
	words := make([]string, len(terms))
	for i, term := range terms {
		words[i] = term.word
		if term.excluded {
			words[i] = "-" + term.word
		}
		if slices.Equal(term.members, []outcome.Outcome{outcome.Truncated}) {
			t.namesTruncated = true
		}
		for _, o := range term.members {
			if term.excluded {
				t.bits[o/64] &^= 1 << (o % 64)
			} else {
				t.bits[o/64] |= 1 << (o % 64)
			}
		}
	}
	t.text = strings.Join(words, "+")
	return t
}

// Has reports whether o is in the set.
func (t *Triggers) Has(o outcome.Outcome) bool { return t.bits[o/64]>>(o%64)&1 == 1 }

// IsEmpty reports whether the set names nothing at all.
func (t *Triggers) IsEmpty() bool { return len(t.terms) == 0 }

// Equal reports whether two sets hold the same outcomes, however they are written.
func (t *Triggers) Equal(other *Triggers) bool { return t.bits == other.bits }

// namesBodyFailure reports whether o is a failure that can come only after the
// headers, and the list names it. Such a list overrides what a library would do.
func (t *Triggers) namesBodyFailure(o outcome.Outcome) bool {
	switch o {
	case outcome.StreamError, outcome.GRPCError:
		return t.Has(o)
	case outcome.Truncated:
		return t.Has(o) && t.namesTruncated
	}
	return false
}

// connectionErrors returns the set without its statuses and its timeout.
func (t *Triggers) connectionErrors() Triggers {
	terms := slices.DeleteFunc(slices.Clone(t.terms), func(t term) bool {
		return t.members[0].IsStatus() || t.members[0] == outcome.Timeout
	})
	return newTriggers(terms...)
}

// namedTerms holds every term that is not a single status, by its word.
var namedTerms = func() map[string]term {
	terms := []term{
		connectionTerm,
		{word: "check", members: []outcome.Outcome{failedCheck}},
		statusClassTerm(3),
		statusClassTerm(4),
		statusClassTerm(5),
	}
	for class := outcome.Timeout; class < outcome.Cancelled; class++ {
		terms = append(terms, outcomeTerm(class))
	}
	byWord := map[string]term{}
	for _, t := range terms {
		byWord[t.word] = t
	}
	return byWord
}()

// parseTriggers reads a list such as 429+5xx+-501. The set keeps the user's spelling.
func parseTriggers(text string) (Triggers, error) {
	var terms []term
	for word := range strings.SplitSeq(strings.ToLower(text), "+") {
		word, excluded := strings.CutPrefix(strings.TrimSpace(word), "-")
		t, err := parseTerm(word)
		if err != nil {
			return Triggers{}, err
		}
		t.excluded = excluded
		terms = append(terms, t)
	}
	triggers := newTriggers(terms...)
	triggers.text = text
	return triggers, nil
}

func parseTerm(word string) (term, error) {
	if t, known := namedTerms[word]; known {
		return t, nil
	}
	status, err := strconv.Atoi(word)
	if err != nil || status < 300 || status > 999 {
		return term{}, spec.Unknown("status or error class", word, slices.Sorted(maps.Keys(namedTerms)))
	}
	return outcomeTerm(outcome.Outcome(status)), nil
}

// on reads a constant list, written as a user would write it. Like regexp.MustCompile, it panics if the list is wrong.
func on(text string) Triggers {
	t, err := parseTriggers(text)
	if err != nil {
		panic(err)
	}
	return t
}
