package config

import (
	"testing"

	"stampede/internal/testkit"
)

func TestWithholdingKeepsEscapedBraces(t *testing.T) {
	const body = `{"a":{{lbrace}}"b":{{seq}}{{rbrace}}}`
	testkit.Equal(t, "body", new(withholder).json(body), body)
}

func TestAURLsPasswordIsWithheldHoweverItsSchemeIsWritten(t *testing.T) {
	for _, scheme := range []string{"", "https://", "{{env.SCHEME}}://", "http{{env.S}}://", "{{env.SCHEME}}//"} {
		got := new(withholder).url(scheme + "ann:secret@api.test/a?q=1")
		testkit.Equal(t, scheme, got, scheme+"{{env.URL_USER}}:{{env.URL_PASSWORD}}@api.test/a?q={{env.QUERY_Q}}")
	}
}
