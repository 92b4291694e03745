package threshold

import "math"

// operator is how a figure is compared with a limit.
type operator uint8

const (
	below operator = iota + 1
	atMost
	above
	atLeast
	equal
	notEqual
)

// operatorSyntax matches each key of operators, the longer ones first.
const operatorSyntax = `(<=|>=|==|!=|<|>|=)`

var operators = map[string]operator{"<": below, "<=": atMost, ">": above, ">=": atLeast, "=": equal, "==": equal, "!=": notEqual}

func (o operator) isUpperBound() bool { return o == below || o == atMost }

func (o operator) isLowerBound() bool { return o == above || o == atLeast }

// comparison is an operator and the limit on its right.
type comparison struct {
	operator operator
	limit    float64 // in milliseconds for a time
}

func (c comparison) holds(value float64) bool {
	// 999 of 1,000 is exactly 99.9%, whatever the last bit of either float says.
	atLimit := math.Abs(value-c.limit) <= 1e-12*c.limit
	switch c.operator {
	case below:
		return value < c.limit && !atLimit
	case atMost:
		return value < c.limit || atLimit
	case above:
		return value > c.limit && !atLimit
	case atLeast:
		return value > c.limit || atLimit
	case equal:
		return atLimit
	case notEqual:
		return !atLimit
	}
	return false
}

// formsRangeWith reports whether one comparison is a lower bound and the other an upper one, with room between them.
func (c comparison) formsRangeWith(other comparison) bool {
	lower, upper := c, other
	if c.operator.isUpperBound() {
		lower, upper = other, c
	}
	middle := (lower.limit + upper.limit) / 2
	return lower.operator.isLowerBound() && upper.operator.isUpperBound() && lower.holds(middle) && upper.holds(middle)
}
