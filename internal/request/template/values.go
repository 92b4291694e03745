package template

import (
	"cmp"
	"encoding/csv"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"stampede/internal/draw"
	"stampede/internal/spec"
)

// value compiles what is inside {{ }}. It is plain if it holds only letters,
// digits and dashes, which need no escaping.
func (c *Compiler) value(inside string) (v value, plain bool, err error) {
	name, arguments, _ := strings.Cut(inside, " ")
	switch {
	case strings.HasPrefix(inside, "data."):
		return c.column(strings.TrimPrefix(inside, "data.")), false, nil
	case name == "seq":
		return func(out []byte, call *Call) []byte { return strconv.AppendInt(out, call.Seq(), 10) }, true, nil
	case name == "uuid":
		n, err := spec.Int(1, 1000)(cmp.Or(arguments, "1"))
		return func(out []byte, call *Call) []byte { return call.AppendUUID(out, uint64(n)) }, true, err
	case name == "random":
		v, err = c.random(strings.Fields(arguments))
		return v, true, err
	case name == "choice":
		v, err = c.choice(arguments)
		return v, false, err
	}
	if v = times[name]; v == nil {
		err = errors.New("use {{time}}, {{time.unix}} or {{time.ms}}")
	}
	return v, name != "time", err
}

var times = map[string]value{
	"time":      func(out []byte, c *Call) []byte { return c.Due.UTC().AppendFormat(out, time.RFC3339) },
	"time.unix": func(out []byte, c *Call) []byte { return strconv.AppendInt(out, c.Due.Unix(), 10) },
	"time.ms":   func(out []byte, c *Call) []byte { return strconv.AppendInt(out, c.Due.UnixMilli(), 10) },
}

func (c *Compiler) column(name string) value {
	at := slices.Index(c.Columns, name)
	if at < 0 {
		at, c.Columns = len(c.Columns), append(c.Columns, name)
	}
	return func(out []byte, call *Call) []byte {
		return append(out, call.Row()[at]...)
	}
}

// below returns a draw from 0 to n-1 that is this template's own.
func (c *Compiler) below(n uint64) func(*Call) uint64 {
	c.draws++
	own := c.draws
	return func(call *Call) uint64 {
		drawn, _ := bits.Mul64(draw.Bits(call.Seed, draw.Template, call.Number, own), n)
		return drawn
	}
}

func (c *Compiler) random(bounds []string) (value, error) {
	const limit = 1 << 53
	usage := errors.New("give the least and the most, as in {{random 1 100}}")
	if len(bounds) != 2 {
		return nil, usage
	}
	least, errLeast := strconv.ParseInt(bounds[0], 10, 64)
	most, errMost := strconv.ParseInt(bounds[1], 10, 64)
	if errLeast != nil || errMost != nil || most < least || least < -limit || most > limit {
		return nil, usage
	}
	pick := c.below(uint64(most - least + 1))
	return func(out []byte, call *Call) []byte { return strconv.AppendInt(out, least+int64(pick(call)), 10) }, nil
}

func (c *Compiler) choice(arguments string) (value, error) {
	words := csv.NewReader(strings.NewReader(strings.TrimSpace(arguments)))
	words.Comma, words.TrimLeadingSpace = ' ', true
	choices, err := words.Read()
	if err != nil {
		return nil, errors.New(`list the choices, as in {{choice red green "light blue"}}`)
	}
	pick := c.below(uint64(len(choices)))
	return func(out []byte, call *Call) []byte { return append(out, choices[pick(call)]...) }, nil
}
