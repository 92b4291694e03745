package config

import (
	"slices"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

var variants = []string{
	"user_id,name\n007,\"Ng, Jo\"\n8,é\n",
	"\r\nuser_id;name\r\n007;Ng, Jo\r\n;\r\n\r\n8;é",
	"user_id\tname\r007\tNg, Jo\r8\té\r",
	"sep=;\nUsers, as of \"today\"\n\n Name ;x;User ID;\nNg, Jo;1,5;007;\né;;8;\n",
	"```csv\nuser_id,name\n007,\"Ng, Jo\"\n8,é\n```\n",
	"Export;;\nuserId, NAME\n007, \"Ng, Jo\"\n8, é\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range variants {
		rows, err := parseCSV("d.csv", text, []string{"user_id", "name"})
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
		_, err := parseCSV("d.csv", text, []string{"name"})
		testkit.ErrorContains(t, err, want)
	}
}

func TestOnlyTheTableIsDataWhenOneColumnIsUsed(t *testing.T) {
	for text, want := range map[string]string{
		"Exported by,User\nid,user,role\n1,ann,a\n2,bob,b\n":             "ann bob",
		"Exported by,User,\nDate,2024-01-02,\nuser,id,x\nann,1,\nbob,2,": "ann bob",
		"```csv\nuser,id\nann,1\nbob,2\n```\n":                           "ann bob",
		"Here it is:\r\n\r\n```\r\nuser\r\nann\r\n```\r\nEnjoy!\r\n":     "ann",
		"Exported by,User\nuser,email\nann,a@b.c":                        "ann",
		"Owner,User\n#,user,x\n1,ann,y":                                  "ann",
		"user,role\nann,user\nbob,admin\n":                               "ann bob",
		"user,role,\nann,admin,\nbob,user,on leave\ncy,admin,\n":         "ann bob cy",
		"user,role\nann,user\nbob,user\n":                                "ann bob",
		"user,id\nann,1\nuser,2\n":                                       "ann user",
		"user\nadmin\nuser\n":                                            "admin user",
		"user,id,note\nann,1\nbob,,\n":                                   "ann bob",
	} {
		rows, err := parseCSV("d.csv", text, []string{"user"})
		testkit.Equal(t, text, []any{strings.Join(slices.Concat(rows...), " "), err}, []any{want, nil})
	}
}

func TestTextThatCouldPassForDataIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"Exported by,User\nusers,id\nann,1\n":        `there is no column "user"; did you mean users?`,
		"Owner,User\n#,user\n1,ann\n":                `d.csv:2: this row and the one on line 1 both name the column "user"`,
		"Owner,User\n\nuser,email\nann,a@b.c":        "d.csv:3: this row and the one on line 1",
		"User,Ann\nid;user\n1;bob\n":                 "d.csv:2: this row and the one on line 1",
		"User\nuser\nann\n":                          "d.csv:2: this row and the one on line 1",
		"user\nann\n```\n":                           "d.csv:3: this looks like a note",
		"user\nann\n(1 row)\n":                       "d.csv:3: this looks like a note",
		"Title\nuser,id\nann,1\nEnd of report\n":     "d.csv:4: this looks like a note",
		"user,id\nann,1\nuser,id\nbob,2\n":           "d.csv:3: the header comes a second time",
		"| user | id |\n|---|:-:|\n| ann | 1 |\n":    "d.csv:2: a line under the header",
		"```\nuser\nann\n```\n```\nuser\nbob\n```\n": "d.csv:5: the file has more than one Markdown block",
	} {
		_, err := parseCSV("d.csv", text, []string{"user"})
		testkit.ErrorContains(t, err, want)
	}
}

func FuzzParseCSV(f *testing.F) {
	for _, text := range variants {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := parseCSV("d.csv", text, []string{"name", "user_id"})
		if err == nil && (len(rows) == 0 || len(rows[0]) != 2) {
			t.Fatalf("rows: %q", rows)
		}
	})
}
