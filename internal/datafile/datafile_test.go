package datafile

import (
	"testing"

	"stampede/internal/testkit"
)

var variants = []string{
	"user_id,name\n007,\"Ng, Jo\"\n8,é\n",
	"\r\nuser_id;name\r\n007;Ng, Jo\r\n;\r\n\r\n8;é",
	"user_id\tname\r007\tNg, Jo\r8\té\r",
	"sep=;\nUsers, as of \"today\"\n\n Name ;x;User ID;\nNg, Jo;1,5;007;\né;;8;\n",
	"Export;;\nuserId, NAME\n007, \"Ng, Jo\"\n8, é\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range variants {
		rows, err := Parse("d.csv", text, []string{"user_id", "name"})
		testkit.Equal(t, text, []any{rows, err}, []any{[][]string{{"007", "Ng, Jo"}, {"8", "é"}}, nil})
	}
}

func TestAmbiguousFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"id,naem\n1,a":        `d.csv:1: there is no column "name"; did you mean naem?`,
		"1,a\n2,b":            "the first row must name the columns",
		"name\nNg, Jo":        "d.csv:2: the row has 2 values",
		"id,name\n1":          "d.csv:2: the row has 1 values",
		"name,Name\na,b":      "two columns",
		"id,name\n":           "no rows",
		"id,name\n1,\"a\n2,b": "d.csv:2:",
		"id,name\n1,\xe9":     "d.csv:2: the text is not UTF-8",
	} {
		_, err := Parse("d.csv", text, []string{"name"})
		testkit.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range variants {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := Parse("d.csv", text, []string{"name", "user_id"})
		if err == nil && (len(rows) == 0 || len(rows[0]) != 2) {
			t.Fatalf("rows: %q", rows)
		}
	})
}
