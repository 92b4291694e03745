package request

import (
	"testing"

	"stampede/internal/testkit"
)

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:8080/x":     "http://localhost:8080/x",
		"localhost":            "http://localhost",
		"api:80":               "http://api:80",
		"[::1]:9":              "http://[::1]:9",
		"HTTPS://Example.test": "https://example.test",
		"bücher.test":          "http://xn--bcher-kva.test",
	} {
		u, err := ParseURL(text)
		testkit.NoError(t, err)
		testkit.Equal(t, text, u.String(), want)
	}
	for _, text := range []string{
		"", "nonsense", "not a url", "/path", "./file.yaml",
		"http://", "http:/x", "ftp://x", "x.test:99999", "x.test:port", ":8080",
	} {
		if u, err := ParseURL(text); err == nil {
			t.Errorf("%q was read as %v", text, u)
		}
	}
}

func TestAQueryItemThatMayBeABareTokenHasNoName(t *testing.T) {
	for item, want := range map[string][2]string{
		"a=b=c":               {"a", "b=c"},
		"a=":                  {"a", ""},
		"token":               {"", "token"},
		"dG9rZQ==":            {"", "dG9rZQ=="},
		"4Qx7Tz9Kd8Vb6Wm2Ln=": {"", "4Qx7Tz9Kd8Vb6Wm2Ln="},
	} {
		name, value := QueryItem(item)
		testkit.Equal(t, item, [2]string{name, value}, want)
	}
}

func TestMaskURL(t *testing.T) {
	u, err := ParseURL("https://secret:secret@x.test/p?a=secret&secret&c2VjcmV0==#secret")
	testkit.NoError(t, err)
	testkit.Equal(t, "masked", MaskURL(u), "https://***@x.test/p?a=***&***&***")
}
