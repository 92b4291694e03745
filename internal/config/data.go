package config

import (
	"fmt"

	"stampede/internal/request/targets"
)

// readData reads the rows that fill the requests' {{data.COLUMN}} templates.
func (c *Config) readData(r *reader) {
	columns := c.Requests.Columns
	switch {
	case len(columns) > 0 && !r.has("data"):
		r.setError(fmt.Errorf("{{data.%s}} needs a CSV file; add --data FILE", columns[0]))
	case len(columns) == 0 && r.has("data"):
		r.refuse("data", "no request uses this CSV file; put {{data.COLUMN}} in a URL, a header or a body, "+
			"or, to send a body as curl's --data does, use --body")
	case r.has("data"):
		v := r.last("data")
		text := r.fileText(v, targets.MaxFile)
		if r.err != nil {
			return
		}
		rows, err := parseCSV(v.path(v.Text), text, columns)
		r.setError(err)
		c.Requests.Rows = rows
	}
}
