package template

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/draw"
	"stampede/internal/spec"
)

// compileValue compiles what is inside {{ }}. plain says that the value can hold
// only letters, digits and dashes, which need no escaping.
func (c *Compiler) compileValue(inside string) (value appendFunc, plain bool, err error) {
	if column, isData := strings.CutPrefix(inside, "data."); isData {
		return c.column(column), false, nil
	}
	name, arguments, _ := strings.Cut(inside, " ")
	switch name {
	case "seq":
		return appendSeq, true, nil
	case "time":
		return appendTime, false, nil
	case "time.unix":
		return appendUnixSeconds, true, nil
	case "time.ms":
		return appendUnixMilliseconds, true, nil
	case "uuid":
		value, err = uuid(arguments)
		return value, true, err
	case "random":
		value, err = c.random(strings.Fields(arguments))
		return value, true, err
	case "choice":
		value, err = c.choice(arguments)
		return value, false, err
	}
	// The only other names that templatePattern matches start with "time.".
	return nil, false, errors.New("there is no such time format; use {{time}}, {{time.unix}} or {{time.ms}}")
}

func appendSeq(out []byte, c *Call) []byte { return strconv.AppendInt(out, c.Seq(), 10) }

func appendTime(out []byte, c *Call) []byte { return c.Due.UTC().AppendFormat(out, time.RFC3339) }

func appendUnixSeconds(out []byte, c *Call) []byte { return strconv.AppendInt(out, c.Due.Unix(), 10) }

func appendUnixMilliseconds(out []byte, c *Call) []byte {
	return strconv.AppendInt(out, c.Due.UnixMilli(), 10)
}

// uuid compiles {{uuid}} or {{uuid N}}, which is the call's Nth UUID.
func uuid(argument string) (appendFunc, error) {
	n, err := spec.Int(1, 1000)(cmp.Or(argument, "1"))
	if err != nil {
		return nil, err
	}
	return func(out []byte, call *Call) []byte { return call.AppendUUID(out, uint64(n)) }, nil
}

func (c *Compiler) column(name string) appendFunc {
	index := slices.Index(c.Columns, name)
	if index < 0 {
		index = len(c.Columns)
		c.Columns = append(c.Columns, name)
	}
	return func(out []byte, call *Call) []byte { return append(out, call.Row()[index]...) }
}

// randomBelow returns a function that draws a number from 0 to n-1 for a call.
// The draws of each template are independent of those of the others.
func (c *Compiler) randomBelow(n uint64) func(*Call) uint64 {
	c.randomTemplates++
	templateID := c.randomTemplates
	return func(call *Call) uint64 {
		drawn, _ := bits.Mul64(draw.Bits(call.Seed, draw.Template, call.Number, templateID), n)
		return drawn
	}
}

var errRandomBounds = errors.New("give two whole numbers, the lowest value and then the highest, as in {{random 1 100}}")

func (c *Compiler) random(bounds []string) (appendFunc, error) {
	if len(bounds) != 2 {
		return nil, errRandomBounds
	}
	low, lowErr := strconv.ParseInt(bounds[0], 10, 64)
	high, highErr := strconv.ParseInt(bounds[1], 10, 64)
	if lowErr != nil || highErr != nil || high < low {
		return nil, errRandomBounds
	}
	const limit = 1 << 53
	if low < -limit || high > limit {
		return nil, fmt.Errorf("the numbers must be between -%d and %d", int64(limit), int64(limit))
	}
	pick := c.randomBelow(uint64(high - low + 1))
	return func(out []byte, call *Call) []byte { return strconv.AppendInt(out, low+int64(pick(call)), 10) }, nil
}

func (c *Compiler) choice(arguments string) (appendFunc, error) {
	words := csv.NewReader(strings.NewReader(strings.TrimSpace(arguments)))
	words.Comma = ' '
	words.TrimLeadingSpace = true
	choices, err := words.Read()
	if err != nil {
		return nil, errors.New(`list the choices, as in {{choice red green "light blue"}}`)
	}
	pick := c.randomBelow(uint64(len(choices)))
	return func(out []byte, call *Call) []byte { return append(out, choices[pick(call)]...) }, nil
}
